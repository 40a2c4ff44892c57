//! A write's kind comes from the request, the form and the control, and a label only raises it.

use cloche_policy::Kind;
use serde_json::json;

use super::rig::{Rig, held};
use crate::page::SHELL;
use crate::responses::Expect;

const SEND: &str = "event.preventDefault(); fetch('/sink/x', {method: 'POST', body: 'v=1'})";

#[tokio::test(flavor = "multi_thread")]
async fn the_form_and_the_control_tell_a_kind_that_the_request_hides() {
    let rig = Rig::start(SHELL, json!({})).await;
    for (inside, kind) in [
        ("<input autocomplete=cc-number value=1><button>Next</button>", Kind::Payment),
        ("<input autocomplete=cc-number><button>Next</button>", Kind::Write),
        ("<label>New password <input value=1></label><button>Next</button>", Kind::AccountChange),
        ("<textarea>Hello</textarea><button>Next</button>", Kind::Post),
        ("<button><b>Remove item</b></button>", Kind::Destructive),
    ] {
        rig.open(&format!("<form onsubmit=\"{SEND}\">{inside}</form>")).await.done();
        assert_eq!(held(rig.click("button").await).kind, kind, "{inside}");
    }
    rig.arrives(&[]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn under_allow_only_the_listed_kinds_wait_however_the_control_is_pressed() {
    let rules = json!([{ "kind": "Payment", "words": ["Bestellen"] }]);
    let approvals = json!({ "require": ["Payment"], "rules": rules });
    let spec = json!({ "actions": { "mode": "Allow" }, "approvals": approvals });
    let rig = Rig::start(SHELL, spec).await;
    let whole = "style='position:fixed;left:0;top:0;width:300px;height:200px'";
    rig.put("inner", &format!("<button {whole} onclick=\"{SEND}\">Buy</button>")).await;
    let page = format!(
        "<form style='margin-top:300px' onsubmit=\"{SEND}\"><input><button>Jetzt bestellen</button>
         <button id=remove>Remove</button></form><iframe {whole} src='{{{{other}}}}/own/inner'></iframe>"
    );
    rig.open(&page).await.done();
    held(rig.run("type", json!({ "target": "input", "text": "a", "submit": true })).await);
    held(rig.run("click", json!({ "x": 100, "y": 100 })).await);
    held(rig.run("pressKey", json!({ "key": "Enter" })).await);
    rig.arrives(&[]).await;
    rig.click("#remove").await.done();
    rig.arrives(&["POST /sink/x"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_label_raises_a_risk_and_never_lowers_one() {
    let rig = Rig::start(SHELL, json!({})).await;
    let page = format!(
        "<button id=pay onclick=\"{SEND}\">Pay</button><button id=next onclick=\"{SEND}\">Next</button>
         <a href=/sink/get>Next</a>"
    );
    rig.open(&page).await.done();
    let click = async |risk, target: &str| {
        held(rig.labelled(Some(risk), "click", json!({ "target": target })).await)
    };
    assert_eq!(click(Kind::Write, "#pay").await.kind, Kind::Payment);
    assert_eq!(click(Kind::Destructive, "#next").await.kind, Kind::Destructive);
    let link = click(Kind::Payment, "a").await;
    rig.arrives(&[]).await;
    assert_eq!(rig.send(&link).await.done().page.unwrap().title, "Sink");
    rig.arrives(&["GET /sink/get"]).await;
}
