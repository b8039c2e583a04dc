//! A site and its models, in one value that a test scripts.

use std::convert::Infallible;
use std::sync::Arc;

use citewell_answer::*;
use citewell_search::Query;
use futures::executor::block_on;
use jiff::Timestamp;

pub const FALLBACK: &str = "I don't know.";
pub const SURE: f32 = 6.0;
/// Too low to answer, and high enough to be suggested.
pub const NEAR: f32 = -2.0;
const FAR: f32 = -9.0;

pub fn now() -> Timestamp {
    "2030-06-01T12:00:00Z".parse().unwrap()
}

pub struct Fake {
    pub passages: Vec<Passage>,
    pub staff_answers: Vec<StaffAnswer>,
    pub topics: Vec<Topic>,
    pub language: Language,
    /// A question that has the first words gives the logit to any piece that has the second.
    logits: Vec<(String, String, f32)>,
    /// Any other message is plain.
    intents: Vec<(String, Intents)>,
    fit: Fit,
}

impl Fake {
    /// Each text is the one passage of a page, whose id is its place.
    pub fn site(texts: &[&str]) -> Self {
        let page = |(at, text): (usize, &&str)| Passage {
            number: at as i64,
            digest: at as i64,
            text: (*text).to_owned(),
            document_id: at.to_string(),
            filename: format!("page-{at}"),
            ..Passage::default()
        };
        Self {
            passages: texts.iter().enumerate().map(page).collect(),
            staff_answers: Vec::new(),
            topics: Vec::new(),
            language: Language::ENGLISH,
            logits: Vec::new(),
            intents: Vec::new(),
            fit: Fit::unfitted(true),
        }
    }

    pub fn reading(mut self, question: &str, piece: &str, logit: f32) -> Self {
        self.logits.push((question.to_owned(), piece.to_owned(), logit));
        self
    }

    /// Whatever is asked, the pieces with these words answer.
    pub fn pointing_at(self, piece: &str) -> Self {
        self.reading("", piece, SURE)
    }

    pub fn taking(self, message: &str, intent: Intent) -> Self {
        self.weighing(message, Intents::surely(intent))
    }

    pub fn weighing(mut self, message: &str, intents: Intents) -> Self {
        self.intents.push((message.to_owned(), intents));
        self
    }

    /// The plan for the last of a visitor's turns.
    pub fn plan(&self, turns: &[&str]) -> Plan {
        let (question, earlier) = turns.split_last().unwrap();
        let Self { staff_answers, topics, language, .. } = self;
        let inquiry = Inquiry { question, earlier, language: *language, staff_answers, topics, now: now() };
        block_on(Plan::make(self, self, inquiry)).unwrap()
    }

    pub fn reply(&self, turns: &[&str]) -> Reply {
        block_on(self.plan(turns).render(self, FALLBACK)).unwrap()
    }

    pub fn answer(&self, question: &str) -> String {
        self.reply(&[question]).content
    }

    pub fn brief_answer(&self, question: &str, max_chars: usize) -> String {
        block_on(self.plan(&[question]).render_briefly(self, FALLBACK, max_chars)).unwrap().content
    }

    fn logit(&self, question: &str, piece: &Piece) -> f32 {
        let applying =
            self.logits.iter().filter(|(asked, said, _)| question.contains(asked) && piece.text.contains(said));
        applying.map(|(_, _, logit)| *logit).fold(FAR, f32::max)
    }
}

impl Library for Fake {
    type Error = Infallible;

    async fn candidates(&self, _: &Query, depth: usize) -> Result<Vec<Candidate>, Infallible> {
        let mut distinct = self.passages.clone();
        distinct.dedup_by_key(|passage| passage.digest);
        Ok(distinct.into_iter().take(depth).map(|passage| Candidate { passage, score: 0.0, words: 0.0 }).collect())
    }

    async fn neighbours(&self, of: &Passage, reach: i64) -> Result<Vec<Passage>, Infallible> {
        Ok(self.passages.iter().filter(|other| (other.number - of.number).abs() <= reach).cloned().collect())
    }

    async fn repeats(&self, of: &Passage, limit: usize) -> Result<Vec<Passage>, Infallible> {
        let repeats = self.passages.iter().filter(|other| other.digest == of.digest && other.number != of.number);
        Ok(repeats.take(limit).cloned().collect())
    }
}

impl Models for Fake {
    type Error = Infallible;

    async fn understand(&self, messages: Vec<String>) -> Result<Vec<Sense>, Infallible> {
        let sense = |message: &String| {
            let known = self.intents.iter().find(|(known, _)| known == message);
            let intents = known.map_or(Intents::surely(Intent::Plain), |(_, intents)| *intents);
            Sense { vector: Arc::new([1.0]), intents }
        };
        Ok(messages.iter().map(sense).collect())
    }

    async fn embed_examples(&self, examples: Vec<String>) -> Result<Vec<Arc<[f32]>>, Infallible> {
        Ok(examples.iter().map(|_| Arc::from([1.0])).collect())
    }

    async fn read(&self, pairs: Vec<Pair>) -> Result<Vec<Reading>, Infallible> {
        let read = |Pair { question, pieces }: &Pair| Reading {
            passage: pieces.iter().map(|piece| self.logit(question, piece)).fold(FAR, f32::max),
            units: pieces.iter().filter_map(|piece| Some((piece.unit?, self.logit(question, piece)))).collect(),
        };
        Ok(pairs.iter().map(read).collect())
    }

    fn fit(&self) -> &Fit {
        &self.fit
    }
}
