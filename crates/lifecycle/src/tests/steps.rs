//! One decision at a time.

use cloche_protocol::{Isolation, StartPage};

use super::*;
use crate::{
    Cause, NoRoom, Phase, PodState, PolicyState, Reason, Step, Turn, Unreachable, next_step,
};

type Case = (&'static str, fn(&mut Observed));

fn cause(reason: Reason) -> Cause {
    Cause::new(reason, "why")
}

fn browser(seen: &mut Observed) -> &mut Status {
    seen.browser.as_mut().unwrap().as_mut().unwrap()
}

fn starting(limits: Value) -> Observed {
    let (pod, browser) = (PodState::Running, Some(Ok(status(None))));
    Observed { is_admitted: true, is_pinned: true, pod, browser, ..session(limits) }
}

fn active(limits: Value) -> Observed {
    let browser = Some(Ok(status(Some(1))));
    Observed { phase: Phase::Active, is_ready: true, browser, ..starting(limits) }
}

/// Each case changes `base`, and names the step at second 1,000 with its reasons.
fn check(base: &Observed, cases: &[Case]) {
    for (number, (expected, change)) in cases.iter().enumerate() {
        let mut seen = base.clone();
        change(&mut seen);
        let step = next_step(&seen, &TIMING, at(1000));
        let mut words = vec![format!("{step:?}").split('(').next().unwrap().to_owned()];
        let cause = match step {
            Step::Serve(serving, _) => {
                words.extend(serving.awaits_restore.then(|| "Restoring".to_owned()));
                serving.suspension
            }
            Step::Wait(cause, _) | Step::StaySuspended(cause, _) => Some(cause),
            Step::Fail(cause) | Step::End(cause) | Step::Suspend(cause) => Some(cause),
            _ => None,
        };
        words.extend(cause.map(|cause| cause.reason.to_string()));
        assert_eq!(words.join(" "), *expected, "case {number}");
    }
}

#[test]
fn a_new_session_is_checked_before_it_asks_for_room() {
    let cases: &[Case] = &[
        ("AskForRoom", |_| {}),
        ("Admit", |it| it.turn = Some(Turn::Now)),
        ("Admit", |it| spec(it).suspended = true),
        ("Wait Queued", |it| it.turn = Some(Turn::Later(Duration::MAX))),
        ("Fail LimitExceeded", |it| it.turn = Some(Turn::Refused(NoRoom::NoQueue))),
        ("Fail ProfileRefused", |it| spec(it).settings.auth_profile = Some("bank".into())),
        ("Fail PersonaRefused", |it| spec(it).settings.proxy_persona = Some("eu".into())),
        ("Fail StartUrlRefused", |it| spec(it).start_url = Some("https://evil.test/".into())),
        ("Fail InvalidSpec", |it| spec(it).settings.timezone = Some("Mars/Olympus".into())),
        ("Fail CrdsOutdated", |it| it.refusal = Some(cause(Reason::CrdsOutdated))),
        ("Wait PolicyNotFound", |it| it.policy = PolicyState::NotFound(None)),
        ("Wait PolicyInvalid", |it| it.policy = PolicyState::Invalid("shop".into())),
    ];
    check(&session(json!({})), cases);
}

#[test]
fn a_browser_is_bound_only_once_it_is_pinned_current_and_proven() {
    let cases: &[Case] = &[
        ("Bind", |_| {}),
        ("CreatePod", |it| it.pod = PodState::None),
        ("ClaimPod", |it| it.pod = PodState::Unclaimed),
        ("Admit", |it| it.pod = PodState::ClaimLost),
        ("Contact", |it| it.browser = None),
        ("Pin", |it| it.is_pinned = false),
        ("Wait NetworkPolicyPending", |it| it.pending = Some(cause(Reason::NetworkPolicyPending))),
        ("Wait NetworkPolicyNotEnforced", |it| browser(it).isolation = Isolation::NotChecked),
        ("Fail BrowserOutdated", |it| browser(it).domain_version = DOMAIN_VERSION - 1),
        ("Fail Evicted", |it| it.pod = PodState::Evicted(cause(Reason::Evicted))),
        ("Fail StartTimeout", |it| {
            (it.since, it.pod) = (Some(at(0)), PodState::Starting(cause(Reason::PodStarting)));
        }),
        ("Suspend Suspended", |it| spec(it).suspended = true),
        ("Suspend ResumeFailed", |it| {
            (it.is_resumed, it.pod) = (true, PodState::Ended(cause(Reason::BrowserExited)));
        }),
        ("Serve Restoring", |it| {
            it.browser = Some(Ok(Status { awaits_restore: true, ..status(Some(1)) }));
        }),
    ];
    check(&starting(json!({})), cases);
}

#[test]
fn a_session_with_a_profile_is_ready_only_if_its_start_page_is_not_refused() {
    let cases: &[Case] = &[
        ("Fail StartUrlRefused", |_| {}),
        ("Serve Restoring", |it| browser(it).start_page = StartPage::Loading),
        ("Serve", |it| browser(it).start_page = StartPage::Done),
        ("Serve", |it| it.is_resumed = true),
        ("Serve", |it| it.awaits_start_page = false),
    ];
    let mut restored = Observed { is_ready: false, awaits_start_page: true, ..active(json!({})) };
    browser(&mut restored).start_page = StartPage::Refused("sso.test is not listed".into());
    check(&restored, cases);
}

#[test]
fn an_active_session_serves_until_something_ends_it() {
    let cases: &[Case] = &[
        ("Serve", |_| {}),
        ("Serve", |it| browser(it).awaits_restore = true),
        ("Serve", |it| it.refusal = Some(cause(Reason::ForeignNetworkPolicy))),
        ("Bind", |it| it.browser = Some(Ok(status(Some(0))))),
        ("End Idle", |it| browser(it).idle_millis = 600_000),
        ("End Expired", |it| it.expires_at = at(1000)),
        ("Serve IsolationLost", |it| browser(it).isolation = Isolation::NotEnforced),
        ("Serve IsolationLost", |it| it.unisolated_since = Some(at(881))),
        ("Fail IsolationLost", |it| it.unisolated_since = Some(at(880))),
        ("Suspend IsolationLost", |it| (it.unisolated_since, it.is_saved) = (Some(at(999)), true)),
        ("End PolicyDeleted", |it| it.policy = PolicyState::Deleted("shop".into())),
        ("Fail BrowserOutdated", |it| browser(it).domain_version = DOMAIN_VERSION - 1),
        ("Requeue", |it| it.browser = Some(Err(Unreachable { since: at(881), error: "".into() }))),
        ("Fail BrowserUnreachable", |it| {
            it.browser = Some(Err(Unreachable { since: at(880), error: "".into() }));
        }),
    ];
    check(&active(json!({})), cases);
}

#[test]
fn a_save_is_asked_for_only_while_no_person_is_involved_or_the_pod_goes_anyway() {
    let mut idle = active(json!({"suspendAfter": "1m"}));
    browser(&mut idle).idle_millis = 60_000;
    let cases: &[Case] = &[
        ("Serve WaitingForSave", |_| {}),
        ("Serve", |it| browser(it).idle_millis = 59_999),
        ("Serve WaitingForPerson", |it| browser(it).takeover.person = Some("ada".into())),
        ("Serve WaitingForPerson", |it| browser(it).takeover.reason = Some("a CAPTCHA".into())),
        ("Serve Evicted", |it| {
            browser(it).takeover.person = Some("ada".into());
            it.pod = PodState::Evicted(cause(Reason::Evicted));
        }),
        ("Serve Restoring Evicted", |it| {
            (it.is_ready, it.is_resumed) = (false, true);
            it.pod = PodState::Evicted(cause(Reason::Evicted));
        }),
        ("Suspend Suspended", |it| it.is_saved = true),
    ];
    check(&idle, cases);
}

#[test]
fn a_suspended_session_is_admitted_afresh_and_stays_suspended_if_it_is_refused() {
    let cases: &[Case] = &[
        ("AskForRoom", |_| {}),
        ("AskForRoom", |it| spec(it).start_url = Some("https://no-longer-listed.test/".into())),
        ("Admit", |it| it.turn = Some(Turn::Now)),
        ("RemovePod", |it| it.pod = PodState::Running),
        ("Requeue", |it| (it.pod, it.is_pod_terminating) = (PodState::Running, true)),
        ("StaySuspended Suspended", |it| spec(it).suspended = true),
        ("StaySuspended LimitExceeded", |it| it.turn = Some(Turn::Refused(NoRoom::NoQueue))),
        ("StaySuspended ProfileRefused", |it| spec(it).settings.auth_profile = Some("bank".into())),
        ("StaySuspended ResumeFailed", |it| it.failed_resume = Some("no image".into())),
    ];
    check(&Observed { phase: Phase::Suspended, is_admitted: true, ..session(json!({})) }, cases);
}
