//! A page may try a host many times a second, for hours. The first try of each minute is listed,
//! and the others are counted.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use super::Verdict;

const WINDOW: Duration = Duration::from_secs(60);
/// Of one session's different refusals in a minute. A page can make up names without end.
const MAX_REFUSALS: usize = 100;
const MAX_KINDS: usize = 2000;
/// Of one session's writes in a minute, each is listed up to this many.
const MAX_WRITES: usize = 1000;

#[derive(Default)]
pub(super) struct Repeats(HashMap<(Option<String>, String), Window>);

struct Window {
    since: Instant,
    /// By verdict, target and reason: the repeats so far, if any.
    kinds: HashMap<(String, Option<String>, String), Option<Verdict>>,
    refusals: usize,
    writes: usize,
}

impl Repeats {
    /// Gives the verdict back if it is to be listed now.
    pub fn admit(&mut self, mut verdict: Verdict) -> Option<Verdict> {
        let Some(session) = verdict.session.clone() else { return Some(verdict) };
        let fresh =
            || Window { since: Instant::now(), kinds: HashMap::new(), refusals: 0, writes: 0 };
        let window = self.0.entry((verdict.namespace.clone(), session)).or_insert_with(fresh);
        let kind = |it: &Verdict| (it.verdict.clone(), it.target.clone(), it.reason.clone());
        if verdict.verdict == "write" {
            window.writes += 1;
            if window.writes <= MAX_WRITES {
                return Some(verdict);
            }
            (verdict.target, verdict.reason) = (None, "too many writes to list".to_owned());
        } else if !window.kinds.contains_key(&kind(&verdict)) {
            let is_refusal = !["allowed", "unlisted"].contains(&verdict.verdict.as_str());
            window.refusals += usize::from(is_refusal);
            if !is_refusal || window.refusals <= MAX_REFUSALS {
                if window.kinds.len() < MAX_KINDS {
                    window.kinds.insert(kind(&verdict), None);
                }
                return Some(verdict);
            }
            (verdict.target, verdict.reason) = (None, "too many hosts to list".to_owned());
        }
        let repeats = window.kinds.entry(kind(&verdict)).or_default();
        let count = repeats.as_ref().and_then(|earlier| earlier.count).unwrap_or_default() + 1;
        *repeats = Some(Verdict { count: Some(count), ..verdict });
        None
    }

    /// The counts of the minutes that are over, or `at_once` of all.
    pub fn take_counts(&mut self, at_once: bool) -> Vec<Verdict> {
        let over = self.0.extract_if(|_, window| at_once || window.since.elapsed() >= WINDOW);
        over.flat_map(|(_, window)| window.kinds.into_values().flatten()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocked(session: &str, host: &str) -> Verdict {
        Verdict {
            time: jiff::Timestamp::UNIX_EPOCH,
            namespace: Some("shop".into()),
            policy: Some("default".into()),
            session: Some(session.into()),
            target: Some(format!("{host}:443")),
            verdict: "blocked".into(),
            reason: format!("{host} is not listed"),
            private_range: None,
            count: None,
        }
    }

    #[test]
    fn every_try_is_listed_or_counted_and_made_up_names_are_bounded_too() {
        let mut repeats = Repeats::default();
        let same = (0..5000).filter_map(|_| repeats.admit(blocked("a", "evil.test")));
        assert_eq!(same.count(), 1);
        let made_up = (0..5000).filter_map(|at| repeats.admit(blocked("a", &format!("{at}.test"))));
        assert_eq!(made_up.count(), MAX_REFUSALS - 1);
        assert!(repeats.admit(blocked("b", "evil.test")).is_some());
        assert!(repeats.take_counts(false).is_empty());

        let counts = repeats.take_counts(true).into_iter().map(|it| (it.target, it.count));
        let mut counts: Vec<_> = counts.collect();
        counts.sort();
        assert_eq!(counts, [(None, Some(4901)), (Some("evil.test:443".into()), Some(4999))]);
        assert!(repeats.admit(blocked("a", "evil.test")).is_some());
    }
}
