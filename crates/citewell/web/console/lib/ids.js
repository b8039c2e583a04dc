/**
 * An id that the API takes, made from a name that a person typed.
 * @param {string} name @param {string[]} taken @param {string} otherwise For a name without Latin letters or digits.
 */
export function idFor(name, taken, otherwise) {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const base = words?.join("-").slice(0, 56) ?? otherwise;
  let id = base;
  for (let suffix = 2; taken.includes(id); suffix++) id = `${base}-${suffix}`;
  return id;
}
