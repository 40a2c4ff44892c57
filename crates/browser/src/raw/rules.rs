//! The decision on one call of a raw client: its method, and then its parameters.

use cloche_policy::Policy;
use cloche_protocol::{Code, Failure};
use serde_json::Value;

use super::methods::Need;
use super::parameters;
use super::parameters::refused;
use crate::scripts::WORLD;
use crate::text::{field, quote};

/// What Puppeteer adds to each page, only to make its isolated world.
const EMPTY_SCRIPTS: [&str; 2] = ["", "//# sourceURL=pptr:internal"];

pub struct Situation<'a> {
    pub policy: &'a Policy,
    /// Set while a person has control.
    pub person: Option<Failure>,
    /// Whether the call is to the browser itself, and not to a page or a worker.
    pub to_browser: bool,
}

#[derive(Debug, PartialEq)]
pub enum CallDecision {
    Pass(Need),
    /// Answered as done, and not sent. Clients make these calls unasked, and fail if they fail.
    Pretend,
    /// The client asks to close the browser, which is the session's. Only the client goes.
    Leave,
}

/// May rewrite `params`, which is an object.
pub fn judge(
    method: &str,
    params: &mut Value,
    situation: &Situation,
) -> Result<CallDecision, Failure> {
    let need = Need::of(method).ok_or_else(|| {
        Failure::new(
            Code::NotFound,
            format!("{} is not offered to raw clients.", quote(method, 80)),
        )
    })?;
    need.check(situation.policy)?;
    let is_idle = method == "Page.addScriptToEvaluateOnNewDocument"
        && EMPTY_SCRIPTS.contains(&field(params, "source"));
    if let Some(refusal) = situation.person.clone().filter(|_| need != Need::Upkeep && !is_idle) {
        return Err(refusal);
    }
    if ["worldName", "executionContextName"].iter().any(|it| field(params, it).starts_with(WORLD)) {
        return Err(refused("this isolated world is Cloche's own. Choose another name"));
    }
    match method {
        "Browser.close" => return Ok(CallDecision::Leave),
        "Browser.setDownloadBehavior"
        | "Page.setDownloadBehavior"
        | "Security.setIgnoreCertificateErrors" => return Ok(CallDecision::Pretend),
        // A page's interception comes before the guard's. The browser's could come after it.
        _ if method.starts_with("Fetch.") && situation.to_browser => {
            return Err(refused("requests are intercepted in a page, and not in the browser"));
        }
        _ => parameters::check(method, params, situation.policy)?,
    }
    Ok(CallDecision::Pass(need))
}

#[cfg(test)]
mod tests {
    use cloche_policy::{ActionMode, Grant};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const ALL: [Grant; 4] = [Grant::RawCdp, Grant::Storage, Grant::Uploads, Grant::Diagnostics];

    fn under(
        mode: ActionMode,
        grants: &[Grant],
        method: &str,
        params: &mut Value,
    ) -> Result<CallDecision, Code> {
        let mut policy = Policy::default();
        (policy.actions.mode, policy.actions.grants) = (mode, grants.to_vec());
        let situation = Situation { policy: &policy, person: None, to_browser: false };
        judge(method, params, &situation).map_err(|failure| failure.code)
    }

    fn passes(method: &str, mut params: Value) -> bool {
        under(ActionMode::Allow, &ALL, method, &mut params).is_ok()
    }

    #[test]
    fn a_raw_call_that_could_get_round_the_policy_is_refused_beside_one_that_passes() {
        let header = |name, value| json!({ "responseHeaders": [{ "name": name, "value": value }] });
        let link =
            |url| json!({ "data": { "items": [{ "mimeType": "text/uri-list", "data": url }] } });
        for (method, good, bad) in [
            ("Target.createBrowserContext", json!({}), json!({ "proxyServer": "direct://" })),
            ("Target.createBrowserContext", json!({}), json!({ "proxyBypassList": "*" })),
            ("Target.createBrowserContext", json!({ "novel": null }), json!({ "novel": 1 })),
            ("Target.createTarget", json!({ "hidden": false }), json!({ "hidden": true })),
            ("Target.createTarget", json!({ "url": "" }), json!({ "url": "chrome://settings" })),
            ("Target.attachToTarget", json!({ "flatten": true }), json!({})),
            ("Target.setAutoAttach", json!({ "autoAttach": false }), json!({ "autoAttach": true })),
            ("Page.setBypassCSP", json!({ "enabled": false }), json!({ "enabled": true })),
            (
                "Page.createIsolatedWorld",
                json!({ "worldName": "a" }),
                json!({ "worldName": WORLD }),
            ),
            ("Runtime.addBinding", json!({}), json!({ "executionContextName": WORLD })),
            ("Fetch.continueRequest", json!({ "headers": [] }), json!({ "method": "PUT" })),
            ("Fetch.continueRequest", json!({}), json!({ "url": "http://a.example/" })),
            ("Fetch.continueRequest", json!({}), json!({ "postData": "" })),
            ("Fetch.continueRequest", json!({}), json!({ "headers": [{ "name": "HOST" }] })),
            ("Fetch.fulfillRequest", header("Location", "/a"), header("LOCATION", " file:///a")),
            ("Fetch.fulfillRequest", header("A", "b"), header("A", "b\nLocation: file:///a")),
            ("Fetch.fulfillRequest", json!({}), json!({ "binaryResponseHeaders": "YQ==" })),
            ("Input.dispatchDragEvent", link("https://a.example/"), link("file:///a")),
            ("Input.dispatchDragEvent", json!({}), json!({ "data": { "files": ["/a"] } })),
            ("Tracing.start", json!({}), json!({ "tracingBackend": "system" })),
            (
                "Browser.grantPermissions",
                json!({ "permissions": ["geolocation"] }),
                json!({ "permissions": ["clipboardReadWrite"] }),
            ),
        ] {
            assert!(passes(method, good.clone()), "{method} {good}");
            assert!(!passes(method, bad.clone()), "{method} {bad}");
        }
        let unlisted = "Cloche.snapshot Target.sendMessageToTarget Target.exposeDevToolsProtocol \
            Network.loadNetworkResource Network.setRequestInterception DOM.getFileInfo \
            Security.handleCertificateError Extensions.loadUnpacked Page.Page Page. page.enable";
        unlisted.split(' ').for_each(|method| assert!(!passes(method, json!({})), "{method}"));
    }

    #[test]
    fn a_raw_call_needs_its_grant_and_its_mode() {
        for (method, grant, acts) in [
            ("Runtime.evaluate", None, false),
            ("Input.insertText", None, true),
            ("Storage.getCookies", Some(Grant::Storage), false),
            ("Network.setCookie", Some(Grant::Storage), true),
            ("DOM.setFileInputFiles", Some(Grant::Uploads), true),
            ("Tracing.end", Some(Grant::Diagnostics), false),
        ] {
            let passes =
                |mode, grants: &[Grant]| under(mode, grants, method, &mut json!({})).is_ok();
            assert!(passes(ActionMode::Confirm, grant.as_slice()), "{method}");
            assert_eq!(passes(ActionMode::Allow, &[]), grant.is_none(), "{method}");
            assert_eq!(passes(ActionMode::ReadOnly, &ALL), !acts, "{method}");
        }
    }

    #[test]
    fn a_raw_client_intercepts_nothing_behind_the_guard_and_only_keeps_up_during_a_takeover() {
        let policy = Policy::default();
        let passes = |method, mut params: Value, person: bool, to_browser| {
            let person = person.then(|| Failure::new(Code::HumanInControl, ""));
            judge(method, &mut params, &Situation { policy: &policy, person, to_browser }).is_ok()
        };
        assert!(passes("Fetch.enable", json!({}), true, false));
        assert!(!passes("Fetch.enable", json!({}), false, true));
        let add = "Page.addScriptToEvaluateOnNewDocument";
        assert!(passes(add, json!({ "source": "" }), true, false));
        for method in [add, "Runtime.evaluate", "Input.insertText", "Page.captureScreenshot"] {
            assert!(passes(method, json!({ "source": "listen()" }), false, false));
            assert!(!passes(method, json!({ "source": "listen()" }), true, false));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_raw_client_opens_only_web_addresses(
            url in "[ \t\n]?(https?|HTTP|file|fi\tle|chrome|view-source:http|javascript|about|data):[/\\\\]{0,3}[a-c.:@%# ]{0,8}"
        ) {
            let mut params = json!({ "url": url });
            if under(ActionMode::Allow, &ALL, "Page.navigate", &mut params).is_ok() {
                let sent = field(&params, "url");
                prop_assert!(sent.starts_with("http://") || sent.starts_with("https://"));
            }
        }
    }
}
