//! How many runs a caller may have under way. One request can keep a model busy for an hour.

use std::sync::{Arc, Weak};

use cloche_protocol::{Code, Failure};
use parking_lot::Mutex;

const MAX_AT_ONCE: usize = 4;

/// Taken until it is dropped. Callers are counted apart, so that none can crowd another out.
#[derive(PartialEq)]
pub(super) struct RunPermit {
    caller: String,
    session: String,
}

#[derive(Default)]
pub(super) struct RunLimits(Mutex<Vec<Weak<RunPermit>>>);

impl RunLimits {
    pub fn take(&self, caller: &str, session: &str) -> Result<Arc<RunPermit>, Failure> {
        let permit = Arc::new(RunPermit { caller: caller.to_owned(), session: session.to_owned() });
        let mut taken = self.0.lock();
        taken.retain(|it| it.strong_count() > 0);
        if taken.iter().filter_map(Weak::upgrade).filter(|it| *it == permit).count() >= MAX_AT_ONCE
        {
            let message = format!(
                "you have {MAX_AT_ONCE} runs under way in this session. Wait for one to end, or \
                 queue a job."
            );
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        taken.push(Arc::downgrade(&permit));
        Ok(permit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_has_four_permits_in_each_session_until_it_drops_one() {
        let permits = RunLimits::default();
        let mut held = [(); MAX_AT_ONCE].map(|()| permits.take("ada", "one").ok());
        assert!(held.iter().all(Option::is_some));
        assert!(permits.take("ada", "one").is_err());
        assert!(permits.take("ada", "two").is_ok() && permits.take("bob", "one").is_ok());
        held[0] = None;
        assert!(permits.take("ada", "one").is_ok());
    }
}
