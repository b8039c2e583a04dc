/** @param {number} value */
export const number = (value) => value.toLocaleString("en-US");

/** @param {number} amount @param {string} noun @param {string} [plural] */
export const count = (amount, noun, plural = `${noun}s`) => `${number(amount)} ${amount === 1 ? noun : plural}`;

/** In the reader's time zone. @param {string} timestamp */
export const moment = (timestamp) =>
  new Date(timestamp).toLocaleString("en-US", { dateStyle: "medium", timeStyle: "short" });

/** @param {string} day A UTC day, as `2027-01-04`. */
export const shortDay = (day) =>
  new Date(day).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
