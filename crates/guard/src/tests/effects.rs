//! Messages on a socket, and flows between sites, under any order of events.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Clone, Copy, Debug)]
enum Move {
    Input,
    EndAction,
    /// A message, or a request of this type to this site.
    Send(&'static str, &'static str),
    Show(&'static str),
    Approve,
    Reject,
    Wait,
}

fn any_moves() -> impl Strategy<Value = Vec<Move>> {
    let site = || select(&["shop.test", "one.test", "two.test"][..]);
    let plain = [Move::Input, Move::EndAction, Move::Approve, Move::Approve, Move::Reject];
    let one = prop_oneof![
        8 => select(plain.to_vec()),
        8 => (select(&["Document", "Image"][..]), site()).prop_map(|(kind, to)| Move::Send(kind, to)),
        1 => site().prop_map(Move::Show),
        1 => Just(Move::Wait),
    ];
    prop::collection::vec(one, 0..40)
}

/// Plays all but a `Send`, and gives the requests that it has approved.
fn play(rig: &mut Rig, next: Move, number: usize) -> Vec<Request> {
    let action = rig.guard.last_input.as_ref().map(|it| it.id.clone()).unwrap_or_default();
    match next {
        Move::Input => {
            rig.act(&number.to_string());
            rig.guard.note_input(true);
        }
        Move::EndAction => rig.guard.action = None,
        Move::Show(site) => rig.show(&format!("https://{site}/")),
        Move::Wait => rig.wait(3600),
        Move::Reject => {
            rig.offer(&action).inspect(|hold| rig.with(|guard, cx| guard.reject(hold, cx)));
        }
        Move::Approve => {
            let Some(hold) = rig.offer(&action) else { return Vec::new() };
            let shown = Vec::from_iter(rig.guard.held(&hold).unwrap().requests().cloned());
            if rig.with(|guard, cx| guard.release(&hold, false, cx)).is_ok() {
                return shown;
            }
        }
        Move::Send(..) => {}
    }
    Vec::new()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..Default::default() })]

    #[test]
    fn messages_leave_in_order_and_once_and_after_input_only_if_approved(moves in any_moves()) {
        let mut rig = Rig::new("Confirm");
        let connection = rig.guard.memory.messages.open("wss://shop.test/".parse().unwrap());
        let (mut has_input, mut may_leave, mut last) = (false, HashSet::new(), Vec::new());
        for (number, next) in moves.into_iter().enumerate().filter(|(_, it)| !matches!(it, Move::Show(_))) {
            has_input |= matches!(next, Move::Input);
            may_leave.extend(play(&mut rig, next, number).into_iter().map(|it| it.body));
            if let Move::Send(..) = next {
                let bytes = format!("run {number:02}").into_bytes();
                may_leave.extend((!has_input).then(|| bytes.clone()));
                rig.event(Event::Message { connection, bytes, is_text: true });
            }
            while let Some(message) = rig.guard.memory.messages.take_ready(connection) {
                prop_assert!(may_leave.remove(&message.bytes) && message.bytes > last);
                last = message.bytes;
            }
        }
        rig.wait(3600);
        while let Some(message) = rig.guard.memory.messages.take_ready(connection) {
            prop_assert!(may_leave.remove(&message.bytes));
        }
        prop_assert!(may_leave.is_empty(), "approved, and never sent");
    }

    #[test]
    fn after_a_private_page_no_action_reaches_another_site_unapproved(moves in any_moves()) {
        let mut rig = Rig::new("Confirm");
        rig.policy.egress.allow = serde_json::from_value(json!([{ "host": "*" }])).unwrap();
        rig.guard.memory.flows.note_login("shop.test".parse().unwrap());
        rig.show("https://shop.test/");
        rig.with(|guard, cx| guard.memory.flows.show(cx.policy));
        let (mut page, mut open) = ("shop.test", HashSet::from(["shop.test".to_owned()]));
        for (number, next) in moves.into_iter().enumerate() {
            let approved = play(&mut rig, next, number);
            open.extend(approved.iter().filter_map(|it| it.url.host_str().map(str::to_owned)));
            match next {
                Move::Show(site) => page = site,
                Move::Send(kind, to) => {
                    let is_chosen = kind == "Document" && rig.guard.action.is_some();
                    let id = rig.request(&format!("{kind} GET https://{to}/{number}"), "");
                    let has_left = rig.sent.iter().any(|(own, _)| *own == id);
                    if page == "shop.test" || is_chosen {
                        prop_assert_eq!(has_left, open.contains(to));
                    }
                }
                _ => {}
            }
        }
    }
}
