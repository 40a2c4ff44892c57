use std::cell::Cell;

use proptest::prelude::*;

use super::*;
use crate::{Capacity, NoRoom, QueueLimits, Turn, Waiter};

const TIMEOUT: Duration = Duration::from_secs(15);

/// Whether it has been woken.
impl Waiter for Cell<bool> {
    fn wake(&self) {
        self.set(true);
    }
}

fn capacity(length: u16, sessions: &[&str]) -> Capacity<Cell<bool>> {
    let mut capacity = Capacity::new(QueueLimits { length, timeout: TIMEOUT });
    for session in sessions {
        capacity.enter(session, Cell::default);
    }
    capacity
}

#[test]
fn room_goes_in_order_of_creation_and_the_queue_is_bounded_in_length_and_time() {
    let mut all = capacity(3, &["resumed", "a", "b", "c", "d"]);
    let ask = |all: &mut Capacity<_>, name, second| {
        all.ask((name, (name != "resumed").then(|| at(0))), ("p", 1), true, at(second))
    };
    assert_eq!(ask(&mut all, "a", 0), Turn::Now);
    for name in ["resumed", "c", "b"] {
        assert_eq!(ask(&mut all, name, 0), Turn::Later(TIMEOUT));
    }
    assert_eq!(ask(&mut all, "d", 0), Turn::Refused(NoRoom::QueueFull(3)));

    all.forget("a");
    assert!(all.waiter("b").unwrap().get() && !all.waiter("c").unwrap().get());
    assert_eq!(ask(&mut all, "c", 5), Turn::Later(Duration::from_secs(10)));
    assert_eq!(ask(&mut all, "b", 5), Turn::Now);
    assert_eq!(ask(&mut all, "c", 15), Turn::Refused(NoRoom::TimedOut(TIMEOUT)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_order_of_requests_passes_the_limit_or_jumps_the_queue(
        most in 0..4_u32,
        length in 0..4_u16,
        requests in prop::collection::vec((0..6_usize, prop::bool::weighted(0.7)), 0..60),
    ) {
        let names = ["a", "b", "c", "d", "e", "f"];
        let (mut all, mut running, mut queue) = (capacity(length, &names), Vec::new(), Vec::new());
        for (index, asks) in requests {
            let name = names[index];
            let ahead = queue.iter().position(|it| *it == name);
            if !asks {
                all.leave_queue(name);
                all.set_running(name, None);
                [&mut running, &mut queue].into_iter().for_each(|it| it.retain(|it| *it != name));
            } else if !running.contains(&name) {
                let is_due = running.len() + ahead.unwrap_or(queue.len()) < most as usize;
                let turn = all.ask((name, None), ("p", most), true, at(0));
                prop_assert_eq!(turn == Turn::Now, is_due);
                if is_due {
                    queue.retain(|it| *it != name);
                    running.push(name);
                } else if ahead.is_none() && matches!(turn, Turn::Later(_)) {
                    queue.push(name);
                }
                prop_assert!(queue.len() <= length.into());
            }
        }
    }
}
