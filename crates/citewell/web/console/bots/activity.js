// How many questions a bot got, and which it could not answer.

/** @import { Bot } from "../lib/types.js" */
import { all } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, moment, number, shortDay } from "../lib/format.js";
import { pagedList, table } from "../lib/lists.js";
import { card, empty, figures, folded, hint, linkButton, row } from "../lib/ui.js";
import { staffAnswerLink } from "./staff.js";

/** @typedef {{day: string, answered: number, unanswered: number}} DayCount */

const DAYS = 30;
const DAY_MS = 86_400_000;

/** The server leaves out days with no questions. @param {DayCount[]} counts @returns {DayCount[]} */
function recentDays(counts) {
  return Array.from({ length: DAYS }, (_, at) => {
    const day = new Date(Date.now() - (DAYS - 1 - at) * DAY_MS).toISOString().slice(0, 10);
    return counts.find((counted) => counted.day === day) ?? { day, answered: 0, unanswered: 0 };
  });
}

/** @param {DayCount[]} days */
function dailyChart(days) {
  const most = Math.max(...days.map((day) => day.answered + day.unanswered));
  const top = most + (most % 2);
  const columns = days.map((day) => {
    const parts = /** @type {const} */ (["unanswered", "answered"]).map((kind) => {
      const part = h("span", { class: kind });
      part.style.height = `${(100 * day[kind]) / top}%`;
      return part;
    });
    return h("div", { title: `${shortDay(day.day)}: ${day.answered} answered, ${day.unanswered} unanswered` }, parts);
  });
  const scale = [top, top / 2, 0].map((value) => h("span", {}, number(value)));
  const dates = [0, DAYS / 2, DAYS - 1].map((at) => h("span", {}, shortDay(days[at].day)));
  const label = `Questions on each of the last ${DAYS} days, at most ${number(most)} a day. A table follows.`;
  return h(
    "div",
    { class: "daily", role: "img", "aria-label": label },
    h("div", { class: "scale" }, scale),
    h("div", { class: "plot" }, columns),
    h("div", { class: "dates" }, dates),
  );
}

/** @param {Bot} bot @param {DayCount[]} counts */
function activity(bot, counts) {
  const days = recentDays(counts);
  const answered = days.reduce((sum, day) => sum + day.answered, 0);
  const unanswered = days.reduce((sum, day) => sum + day.unanswered, 0);
  if (!answered && !unanswered) {
    const install = linkButton(`#/bots/${bot.id}/widget`, "Get the widget's line");
    return empty("No questions in this time", "Counts appear once the bot is asked something.", install);
  }
  const key = (/** @type {string} */ kind, /** @type {string} */ label) =>
    h("span", { class: "key" }, h("span", { class: kind }), label);
  const numbers = table("Questions by day", [...counts].reverse(), {
    "Day (UTC)": ({ day }) => day,
    Answered: (day) => number(day.answered),
    Unanswered: (day) => number(day.unanswered),
  });
  return [
    figures([
      ["Answered", number(answered)],
      ["Unanswered", number(unanswered)],
      ["Share answered", `${Math.round((100 * answered) / (answered + unanswered))}%`],
    ]),
    dailyChart(days),
    row(key("answered", "Answered"), key("unanswered", "Unanswered")),
    folded("Show as a table", numbers),
  ];
}

/** @param {Bot} bot */
export async function activityTab(bot) {
  const days = bot.keep_unanswered_days;
  const render = (/** @type {{question: string, created_at: string}[]} */ questions) =>
    table("Unanswered questions", questions, {
      Question: ({ question }) => question,
      Asked: ({ created_at: time }) => moment(time),
      Action: ({ question }) => staffAnswerLink(bot, question),
    });
  const settings = linkButton(`#/bots/${bot.id}/settings`, "Open the settings");
  const none = days
    ? empty("None so far", "Questions that the bot cannot answer will be listed here.")
    : empty(
        "Questions are not kept",
        "To see what your site lacks, set “Days to keep unanswered questions”.",
        settings,
      );
  const kept = pagedList(`/v1/bots/${bot.id}/unanswered`, render, () => none);
  const [counts] = await Promise.all([all(`/v1/bots/${bot.id}/counts`), kept.load()]);
  const retention = days > 0 && hint(`Kept for ${count(days, "day")}, with long numbers and e-mail addresses masked.`);
  return [card(`The last ${DAYS} days`, activity(bot, counts)), card("Unanswered questions", retention, kept.node)];
}
