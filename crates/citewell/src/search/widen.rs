//! Giving a hit some of the text around its chunk, since an answer often runs over the seam.

use std::collections::HashSet;

use citewell_answer::{Passage, seam};
use citewell_extract::Outline;

use super::{Hit, Namespaces};
use crate::error::Result;

const WIDTH: usize = 1200;

/// As many whole units of a neighbour as fit in `room`, from the end that touches the hit.
fn part(neighbour: &str, room: usize, is_before: bool) -> &str {
    let outline = Outline::new(neighbour);
    // Rows without their header would be numbers without labels.
    let starts = (0..outline.units.len())
        .filter(|&at| !outline.is_row(at))
        .map(|at| &neighbour[outline.units[at].range.start..]);
    let ends = (0..outline.units.len())
        .rev()
        .filter(|&at| !outline.is_heading(at))
        .map(|at| &neighbour[..outline.units[at].range.end]);
    let parts: Vec<&str> = if is_before { starts.collect() } else { ends.collect() };
    [neighbour].into_iter().chain(parts).find(|part| part.chars().count() + 2 <= room).unwrap_or_default()
}

/// Widens the first `limit` hits. One that an earlier hit already shows whole moves to the end.
pub(super) async fn widen(library: &Namespaces<'_>, hits: Vec<Hit>, limit: usize) -> Result<Vec<Hit>> {
    let Some(namespace) = hits.first().map(|hit| hit.passage.namespace.clone().into()) else { return Ok(hits) };
    let ranking: Vec<i64> = hits.iter().map(|hit| hit.passage.number).collect();
    let numbers: Vec<i64> = ranking.iter().flat_map(|number| [number + 1, number - 1]).collect();
    let neighbours = library.numbered(&namespace, &numbers).await?;

    let (mut widened, mut covered, mut shown) = (Vec::new(), Vec::new(), HashSet::new());
    for mut hit in hits {
        let own = &mut hit.passage;
        if widened.len() == limit || !shown.insert(own.number) {
            covered.push(hit);
            continue;
        }
        let adjoins =
            |other: &&Passage| other.number.abs_diff(own.number) == 1 && own.runs_with(other) && other.page == own.page;
        let mut sides: Vec<_> =
            neighbours.iter().filter(adjoins).filter(|other| !shown.contains(&other.number)).collect();
        sides.sort_by_key(|other| {
            (ranking.iter().position(|number| *number == other.number).unwrap_or(usize::MAX), -other.number)
        });
        for other in sides {
            let is_before = other.number < own.number;
            let part = part(&other.text, WIDTH.saturating_sub(own.text.chars().count()), is_before);
            let (first, second) = if is_before { (part, &*own.text) } else { (&*own.text, part) };
            if !part.is_empty() {
                own.text = format!("{first}{}{second}", seam(first, second));
            }
            shown.extend((part.len() == other.text.len()).then_some(other.number));
        }
        widened.push(hit);
    }
    Ok(widened.into_iter().chain(covered).take(limit).collect())
}
