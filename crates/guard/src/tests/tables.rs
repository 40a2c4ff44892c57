use cloche_policy::Kind;
use cloche_protocol::commands::Perform;
use cloche_protocol::{Code, Delivery};

use super::*;
use crate::{ApprovedScope, HeldSiteAction, ShownPage};

type Change = fn(&mut Rig);

/// A guard that holds one write, and the id under which it was offered.
fn holding(line: &str) -> (Rig, String) {
    let mut rig = Rig::new("Confirm");
    rig.act("click");
    rig.request(line, "a=1");
    let hold = rig.offer("click").unwrap();
    rig.guard.action = None;
    (rig, hold)
}

fn release(rig: &mut Rig, hold: &str) -> Result<bool, Code> {
    let released = rig.with(|guard, cx| guard.release(hold, false, cx));
    released.map(|restart| restart.is_some()).map_err(|failure| failure.code)
}

#[test]
fn a_request_is_decided_by_the_mode_and_by_what_caused_it() {
    let idle: Change = |_| {};
    let click: Change = |rig| _ = rig.act("click");
    let labelled: Change = |rig| rig.act("click").source.label = Some(Kind::Payment);
    let reload: Change = |rig| rig.act("click").revisits = true;
    let person: Change = |rig| rig.person_has_control = true;
    let site_action: Change = |rig| {
        let (tab, hosts) = (TAB.to_owned(), vec!["shop.test".parse().unwrap()]);
        rig.guard.site_actions.running = Some(ApprovedScope { tab, hosts, kind: Kind::Post });
        rig.act("click");
    };
    for (row, (mode, cause, line, expected)) in [
        ("ReadOnly", idle, "XHR GET /cart", "sent"),
        ("ReadOnly", click, "XHR POST /cart", "stopped"),
        ("ReadOnly", person, "XHR POST /cart", "stopped"),
        ("ReadOnly", click, "XHR GET /cart?_method=DELETE", "stopped"),
        ("ReadOnly", idle, "XHR POST /search", "sent"),
        ("Allow", idle, "XHR POST /cart", "sent"),
        ("Allow", reload, "Document POST /cart", "stopped"),
        ("Confirm", click, "XHR GET /cart", "sent"),
        ("Confirm", labelled, "XHR GET /cart", "held"),
        ("Confirm", click, "XHR POST /cart", "held"),
        ("Confirm", click, "Document POST /cart", "held"),
        ("Confirm", click, "XHR POST /search", "sent"),
        ("Confirm", click, "Ping POST /cart", "stopped"),
        ("Confirm", click, "XHR POST https://unlisted.test/", "stopped"),
        ("Confirm", idle, "XHR POST /cart", "stopped"),
        ("Confirm", person, "XHR POST /cart", "sent"),
        ("Confirm", site_action, "XHR POST /cart", "sent"),
        ("Confirm", site_action, "XHR DELETE /cart", "held"),
    ]
    .into_iter()
    .enumerate()
    {
        let mut rig = Rig::new(mode);
        cause(&mut rig);
        rig.request(line, "");
        let outcome = match (rig.sent.len(), rig.failed.len(), rig.offer("click")) {
            (1, 0, None) => "sent",
            (0, 1, None) => "stopped",
            (0, _, Some(_)) => "held",
            other => panic!("{other:?}"),
        };
        assert_eq!(outcome, expected, "row {row}: {mode} {line}");
    }
}

#[test]
fn a_hold_that_has_ended_says_why_and_cannot_be_released() {
    let endings: [(Change, &str); 6] = [
        (|rig| rig.wait(24 * 3600), "its approval expired"),
        (Rig::leave_page, "its page was left"),
        (|rig| rig.event(Event::TabCrashed { tab: TAB }), "its page crashed"),
        (|rig| rig.event(Event::Detached { session: TAB, tab: Some(TAB) }), "its tab was closed"),
        (|rig| rig.policy = policy("ReadOnly"), "the policy has narrowed"),
        (
            |rig| rig.with(|guard, cx| guard.reject(&guard.held[0].id.clone(), cx)),
            "it was rejected",
        ),
    ];
    for (end, reason) in endings {
        for line in ["XHR POST /cart", "Document POST /cart"] {
            let (mut rig, hold) = holding(line);
            end(&mut rig);
            assert!(release(&mut rig, &hold).is_err(), "{reason}");
            assert_eq!(rig.guard.delivery_of(&hold, rig.now), Some(Delivery::not_sent(reason)));
            assert_eq!((rig.sent, rig.failed), (vec![], vec![0]), "{reason}");
        }
    }
}

#[test]
fn a_released_write_is_reported_as_sent_only_once_its_bytes_have_left() {
    for (has_left, error, expected) in [
        (false, "net::ERR_CONNECTION_REFUSED", "was not sent"),
        (false, "net::ERR_ABORTED", "may have left"),
        (true, "net::ERR_CERT_DATE_INVALID", "was not sent"),
        (true, "net::ERR_SOCKS_CONNECTION_FAILED", "may have left"),
        (true, "net::ERR_EMPTY_RESPONSE", "was sent, and then failed"),
        (true, "", "was sent. The site answered HTTP 201"),
    ] {
        let (mut rig, hold) = holding("XHR POST /cart");
        assert_eq!(release(&mut rig, &hold), Ok(false));
        if has_left {
            rig.event(Event::BytesLeaving(&shop()));
        }
        rig.event(match error {
            "" => Event::Answered { network_id: "0", status: Some(201), redirect_of: None },
            error => Event::Failed { network_id: "0", error },
        });
        let delivery = rig.guard.delivery_of(&hold, rig.now).unwrap().to_string();
        assert!(delivery.starts_with(expected), "{error}: {delivery}");
    }
}

#[test]
fn an_approved_form_leaves_once_and_with_the_body_that_was_approved() {
    let (mut rig, hold) = holding("Document POST /cart");
    assert_eq!(release(&mut rig, &hold), Ok(true));
    rig.request("Document POST /cart", "a=changed");
    rig.request("Document POST /cart", "a=1");
    assert_eq!((rig.sent, rig.failed), (vec![(1, b"a=1".to_vec())], vec![0, 2]));
}

#[test]
fn a_write_that_its_page_gave_up_is_replaced_only_by_the_very_same() {
    let (mut rig, hold) = holding("XHR POST /cart");
    rig.event(Event::Failed { network_id: "0", error: "net::ERR_ABORTED" });
    rig.request("XHR POST /cart", "a=2");
    assert_eq!(release(&mut rig, &hold), Err(Code::NotActionable));
    rig.request("XHR POST /cart", "a=1");
    assert!(rig.sent.is_empty());
    assert_eq!(release(&mut rig, &hold), Ok(false));
    assert_eq!(rig.sent, [(2, b"a=1".to_vec())]);
}

#[test]
fn an_approved_socket_admits_one_connection() {
    let mut rig = Rig::new("Confirm");
    let connect = |rig: &mut Rig| rig.guard.sockets.connect(&shop(), rig.now);
    rig.act("click");
    let request = Request::socket("s", "wss://shop.test/live".parse().unwrap()).into();
    rig.event(Event::SocketCreated { session: TAB, request });
    assert_eq!(connect(&mut rig), None);
    let hold = rig.offer("click").unwrap();
    assert_eq!(release(&mut rig, &hold), Ok(false));
    assert_eq!([connect(&mut rig), connect(&mut rig)], [Some(true), Some(false)]);
}

#[test]
fn a_site_action_is_decided_once_and_only_on_the_page_that_was_shown() {
    let endings: [(Change, bool); 3] =
        [(|_| {}, true), (Rig::leave_page, false), (|rig| rig.wait(61), false)];
    for (end, can_be_decided) in endings {
        let mut rig = Rig::new("Confirm");
        let held = HeldSiteAction {
            id: "like".to_owned(),
            recipe: Perform::default(),
            kind: Kind::Post,
            page: ShownPage { frame: TAB.to_owned(), document: String::new(), url: String::new() },
            post: json!(null),
            deadline: rig.now + Duration::from_secs(60),
        };
        rig.guard.site_actions.hold(held, rig.now).unwrap();
        end(&mut rig);
        assert_eq!(rig.guard.delivery_of("like", rig.now).is_none(), can_be_decided);
        let taken = [(); 2].map(|()| rig.guard.site_actions.take("like", rig.now).is_some());
        assert_eq!(taken, [can_be_decided, false]);
    }
}
