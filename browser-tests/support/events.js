// The server-sent events of a streamed answer.

const event = (data) => `data: ${JSON.stringify(data)}\n\n`;

export const piece = (content) => event({ choices: [{ delta: { content } }] });

export const ending = (citations, beside = {}) =>
  event({
    choices: [{ delta: {}, finish_reason: "stop" }],
    topic: null,
    language: "en",
    paragraph_languages: [],
    citations,
    suggestions: [],
    ...beside,
  });
