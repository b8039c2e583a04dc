//! Text to vector; question and passage to score.
