// Saving a bot without undoing what a colleague has saved since the page was opened.

/** @import { Bot } from "../lib/types.js" */
import { get, send } from "../lib/api.js";

/** @param {unknown} a @param {unknown} b */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Those of `entered` that differ from what the form showed. @template {object} Fields @param {Fields} shown @param {Partial<Fields>} entered */
export function changes(shown, entered) {
  const before = new Map(Object.entries(shown));
  return Object.fromEntries(Object.entries(entered).filter(([name, value]) => !isSame(value, before.get(name))));
}

/** @param {Bot} bot @param {Partial<Bot>} fields @returns {Promise<Bot & {warnings?: string[]}>} */
export const saveFields = (bot, fields) => send("PATCH", `/v1/bots/${bot.id}`, fields);

/** The API takes a list whole, so a change to one is made to the bot as it is now. @param {Bot} bot @param {(now: Bot) => Partial<Bot>} change */
export const saveChange = async (bot, change) => saveFields(bot, change(await get(`/v1/bots/${bot.id}`)));

export const SAVED = "Saved. The changes hold from the next question.";
