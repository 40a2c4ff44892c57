//! How many runs a caller may have under way. One request can keep a model busy for an hour.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use cloche_protocol::{Code, Failure};

const MAX_AT_ONCE: usize = 4;

/// Taken until it is dropped. Callers are counted apart, so that none can crowd another out.
#[derive(PartialEq)]
pub(super) struct Seat {
    caller: String,
    session: String,
}

#[derive(Default)]
pub(super) struct Seats(Mutex<Vec<Weak<Seat>>>);

impl Seats {
    pub fn take(&self, caller: &str, session: &str) -> Result<Arc<Seat>, Failure> {
        let seat = Arc::new(Seat { caller: caller.to_owned(), session: session.to_owned() });
        let mut taken = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        taken.retain(|it| it.strong_count() > 0);
        if taken.iter().filter_map(Weak::upgrade).filter(|it| *it == seat).count() >= MAX_AT_ONCE {
            let message = format!(
                "you have {MAX_AT_ONCE} runs under way in this session. Wait for one to end, or \
                 queue a job."
            );
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        taken.push(Arc::downgrade(&seat));
        Ok(seat)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_has_four_seats_in_each_session_until_it_drops_one() {
        let seats = Seats::default();
        let mut held = [(); MAX_AT_ONCE].map(|()| seats.take("ada", "one").ok());
        assert!(held.iter().all(Option::is_some));
        assert!(seats.take("ada", "one").is_err());
        assert!(seats.take("ada", "two").is_ok() && seats.take("bob", "one").is_ok());
        held[0] = None;
        assert!(seats.take("ada", "one").is_ok());
    }
}
