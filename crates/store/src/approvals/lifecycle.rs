//! An approval's life, as a state machine with no I/O. The store makes each change one conditional
//! update, from the states that this allows.
//!
//! ```text
//! Pending --> Approved <--> InFlight --> Delivered, or Closed once it is known that nothing left
//!     either of the first two --> Rejected, Expired, Closed
//! ```

use cloche_protocol::Delivery;

use super::ApprovalStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Pending,
    Approved,
    /// Executed, and its browser may have more to say.
    InFlight,
    Delivered,
    Rejected,
    Expired,
    Closed,
}

#[derive(Clone, Debug)]
pub enum Change {
    Approve {
        by: String,
        scope: &'static str,
        /// The hosts that are opened for assets only.
        assets_only: Vec<String>,
        comment: Option<String>,
    },
    Reject {
        by: String,
        comment: Option<String>,
    },
    /// Claims the one execution. Until the browser answers, the write may have left.
    Execute,
    /// Gives that claim back: the browser has said that it still holds the write.
    Postpone,
    /// What became of an executed write. One that was not sent closes the approval.
    Deliver(Delivery),
    Expire,
    /// Ends one that is not executed, for this reason.
    Close(String),
}

impl State {
    pub const ALL: [Self; 7] = [
        Self::Pending,
        Self::Approved,
        Self::InFlight,
        Self::Delivered,
        Self::Rejected,
        Self::Expired,
        Self::Closed,
    ];

    /// None if the change is not allowed. `is_overdue`: the approval's time has run out.
    pub fn after(self, change: &Change, is_overdue: bool) -> Option<Self> {
        use State::*;
        match (self, change) {
            (Pending | Approved, Change::Expire) => Some(Expired),
            (Pending | Approved, Change::Close(_)) => Some(Closed),
            (Pending | Approved, _) if is_overdue => None,
            (Pending, Change::Approve { .. }) => Some(Approved),
            (Pending | Approved, Change::Reject { .. }) => Some(Rejected),
            (Approved, Change::Execute) => Some(InFlight),
            (InFlight, Change::Postpone) => Some(Approved),
            (InFlight, Change::Deliver(Delivery::NotSent { .. })) => Some(Closed),
            (InFlight, Change::Deliver(it)) => {
                Some(if it.is_final() { Delivered } else { InFlight })
            }
            _ => None,
        }
    }

    pub fn status(self) -> ApprovalStatus {
        match self {
            Self::Pending => ApprovalStatus::Pending,
            Self::Approved => ApprovalStatus::Approved,
            Self::InFlight | Self::Delivered => ApprovalStatus::Executed,
            Self::Rejected => ApprovalStatus::Rejected,
            Self::Expired => ApprovalStatus::Expired,
            Self::Closed => ApprovalStatus::Closed,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::State::*;
    use super::*;

    fn changes() -> [Change; 9] {
        [
            Change::Approve {
                by: "ada".into(),
                scope: "once",
                assets_only: Vec::new(),
                comment: None,
            },
            Change::Reject { by: "ada".into(), comment: None },
            Change::Execute,
            Change::Postpone,
            Change::Deliver(Delivery::Sent { status: Some(200), failure: None }),
            Change::Deliver(Delivery::UNANSWERED),
            Change::Deliver(Delivery::not_sent("its page moved on")),
            Change::Expire,
            Change::Close("its session ended".into()),
        ]
    }

    #[test]
    fn each_state_takes_only_its_own_changes() {
        let row =
            |state: State, is_overdue| changes().map(|change| state.after(&change, is_overdue));
        let (no, expired, closed) = (None, Some(Expired), Some(Closed));
        assert_eq!(
            row(Pending, false),
            [Some(Approved), Some(Rejected), no, no, no, no, no, expired, closed]
        );
        assert_eq!(
            row(Approved, false),
            [no, Some(Rejected), Some(InFlight), no, no, no, no, expired, closed]
        );
        for is_overdue in [false, true] {
            let in_flight =
                [no, no, no, Some(Approved), Some(Delivered), Some(InFlight), closed, no, no];
            assert_eq!(row(InFlight, is_overdue), in_flight);
            for ended in [Delivered, Rejected, Expired, Closed] {
                assert_eq!(row(ended, is_overdue), [no; 9]);
            }
        }
        for open in [Pending, Approved] {
            assert_eq!(row(open, true), [no, no, no, no, no, no, no, expired, closed]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        /// Any number of replicas may try any change. A claim is the right to send, and is given
        /// back only when the browser has said that nothing left.
        #[test]
        fn no_order_of_changes_sends_twice_or_unapproved(order in prop::collection::vec(0..9_usize, 0..30), overdue_from in 0..40_usize) {
            let (mut state, mut is_approved, mut is_refused, mut claims) = (Pending, false, false, 0);
            for (time, change) in order.into_iter().map(|at| changes()[at].clone()).enumerate() {
                let Some(next) = state.after(&change, time >= overdue_from) else { continue };
                match change {
                    Change::Approve { .. } => is_approved = true,
                    Change::Execute => {
                        prop_assert!(is_approved && !is_refused && time < overdue_from);
                        claims += 1;
                    }
                    Change::Postpone => claims -= 1,
                    Change::Reject { .. } | Change::Expire | Change::Close(_) => {
                        // These tell the caller that nothing was sent.
                        prop_assert_eq!(claims, 0);
                        is_refused = true;
                    }
                    Change::Deliver(_) => prop_assert_eq!(claims, 1),
                }
                prop_assert!((0..=1).contains(&claims));
                state = next;
            }
        }
    }
}
