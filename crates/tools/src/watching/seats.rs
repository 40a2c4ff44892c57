//! How many views this process keeps open. Each costs a browser a stream of pictures.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cloche_protocol::{Code, Failure};

const MAX_PER_SESSION: usize = 16;
const MAX_IN_ALL: usize = 512;

static TAKEN: Mutex<Vec<Place>> = Mutex::new(Vec::new());

/// Holders of share links are counted apart, so that they cannot crowd operators out.
#[derive(Clone, PartialEq)]
struct Place {
    session: String,
    by_link: bool,
}

pub(super) struct Seat(Place);

fn taken() -> MutexGuard<'static, Vec<Place>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Seat {
    pub fn take(session: &str, by_link: bool) -> Result<Self, Failure> {
        let (place, mut taken) = (Place { session: session.to_owned(), by_link }, taken());
        let here = taken.iter().filter(|it| **it == place).count();
        let in_all = taken.iter().filter(|it| it.by_link == by_link).count();
        if here >= MAX_PER_SESSION || in_all >= MAX_IN_ALL {
            let message = format!(
                "too many views are open: at most {MAX_PER_SESSION} of one session, and \
                 {MAX_IN_ALL} in all. Close one."
            );
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        taken.push(place.clone());
        Ok(Self(place))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut taken = taken();
        if let Some(at) = taken.iter().position(|it| *it == self.0) {
            taken.swap_remove(at);
        }
    }
}
