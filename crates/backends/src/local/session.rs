//! One task for each session, which applies what its lifecycle decides, as the controller does.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use cloche_egress::Directory;
use cloche_lifecycle::{
    Capacity, Cause, Observed, PodState, PolicyState, Reason, Serving, Spec, Step, Timing,
    Unreachable, between, next_step,
};
use cloche_policy::{Placement, Policy};
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Phase, Session, nothing_to_suspend};
use futures::future::OptionFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

use super::browser::Browser;
use super::handle::{Handle, Reply, Request};
use super::warm::WarmPool;
use crate::Wakeup;

const TIMING: Timing = Timing {
    // Longer than the child's own deadline, whose error says more.
    start_timeout: Duration::from_secs(90),
    // One missed answer, as after a laptop's sleep, says nothing of the browser.
    unreachable_timeout: Duration::from_secs(2),
    recheck: Duration::from_millis(500),
    isolation_proof: false,
};
const REMEMBERED_ENDINGS: usize = 1000;

/// What all sessions' tasks share.
pub(super) struct Shared {
    pub policies: watch::Sender<Vec<Arc<Policy>>>,
    pub warm: Arc<WarmPool>,
    pub capacity: Mutex<Capacity<Wakeup>>,
    pub directory: Directory,
    pub controller_key: SigningKey,
    pub egress_key: SigningKey,
    /// The latest sessions that ended by being idle: their ids, and when they were made.
    pub idled: Mutex<VecDeque<(String, Timestamp)>>,
}

pub(super) struct Reconciler {
    shared: Arc<Shared>,
    handle: Handle,
    id: String,
    /// Its key in [`Capacity`], since another session may take over its id.
    uid: String,
    policy: Arc<Policy>,
    policy_version: i64,
    spec: Spec,
    seen: Observed,
    browser: Option<Browser>,
    unreachable_since: Option<Timestamp>,
    /// What a resume that fails goes back to.
    was_headed: bool,
    waiting: Vec<Reply>,
    /// Why it has failed.
    failure: Option<Cause>,
    ending: Option<Reason>,
}

impl Reconciler {
    pub fn new(shared: Arc<Shared>, handle: Handle, seen: Observed, policy: Arc<Policy>) -> Self {
        let id = handle.session.borrow().id.clone();
        Self {
            shared,
            handle,
            id,
            uid: uuid::Uuid::new_v4().to_string(),
            policy,
            policy_version: 1,
            spec: seen.spec.clone().unwrap_or_default(),
            was_headed: seen.is_headed,
            seen: Observed { is_pinned: true, ..seen },
            browser: None,
            unreachable_since: None,
            waiting: Vec::new(),
            failure: None,
            ending: None,
        }
    }

    pub async fn run(mut self, mut requests: mpsc::Receiver<(Request, Reply)>, opened: Reply) {
        self.waiting.push(opened);
        let end = self.handle.end.clone();
        let _ends = end.clone().drop_guard();
        let wakeup = self.shared.capacity.lock().enter(&self.uid, Wakeup::default).clone();
        let mut policies = self.shared.policies.subscribe();
        while !end.is_cancelled() {
            self.take_policy(&policies.borrow_and_update());
            self.seen.spec = Ok(self.spec.clone());
            let step = next_step(&self.seen, &TIMING, Timestamp::now());
            let Some(again) = self.apply(step).await else { continue };
            let again = again.min(between(Timestamp::now(), self.seen.expires_at));
            let browser = OptionFuture::from(self.browser.as_mut().map(Browser::changed));
            tokio::select! {
                           biased;
                           () = end.cancelled() => {}
                           Some(change) = browser => {
                               let ended = |words| PodState::Ended(Cause::new(Reason::BrowserExited, words));
                               self.seen.pod = change.map_or_else(ended, |()| PodState::Running);
                           }
                           Some((request, reply)) = requests.recv() => self.take(request, reply),
                           () = wakeup.0.notified() => {}
            _ = policies.changed() => {}
                           () = sleep(again) => {}
                       }
            (self.seen.turn, self.seen.browser) = (None, None);
        }
        tracing::info!(
            session = self.id,
            reason = self.ending.map_or("Closed".into(), |it| it.to_string()),
            "session ended"
        );
        self.waiting.clear();
        self.shared.capacity.lock().forget(&self.uid);
        self.remove_browser().await;
    }

    fn take_policy(&mut self, all: &[Arc<Policy>]) {
        let Policy { namespace, name, .. } = &*self.policy;
        match all.iter().find(|it| (&it.namespace, &it.name) == (namespace, name)) {
            None => self.seen.policy = PolicyState::Deleted(name.clone()),
            Some(now) if Arc::ptr_eq(now, &self.policy) => {}
            Some(now) => {
                (self.policy, self.policy_version) = (now.clone(), self.policy_version + 1);
                let (policy, version) = (now.clone(), self.policy_version);
                self.seen.policy = PolicyState::Valid { policy, version, needs_sandbox: false };
                if let Some(Browser { child, .. }) = &self.browser {
                    self.shared.directory.set(&child.pod_id, &self.id, now.clone());
                }
            }
        }
    }

    fn take(&mut self, request: Request, reply: Reply) {
        match (request, self.seen.phase) {
            (Request::Suspend, Phase::Active) => {
                (self.spec.suspended, self.seen.is_saved) = (true, true)
            }
            (Request::Suspend, Phase::Suspended) => {
                return drop(reply.send(Ok(self.handle.session.borrow().clone())));
            }
            (Request::Suspend, _) => return drop(reply.send(Err(nothing_to_suspend()))),
            (Request::Resume { headed }, Phase::Suspended) if self.spec.suspended => {
                self.spec.suspended = false;
                self.spec.settings.headed = headed.unwrap_or(self.was_headed);
            }
            _ => {}
        }
        self.waiting.retain(|reply| !reply.is_closed());
        self.waiting.push(reply);
    }

    /// Gives how long to wait before the next look, if at all.
    async fn apply(&mut self, step: Step) -> Option<Duration> {
        match step {
            Step::AskForRoom => {
                let Policy { namespace, name, limits, .. } = &*self.policy;
                let policy = (&*format!("{namespace}/{name}"), limits.max_sessions);
                let mut capacity = self.shared.capacity.lock();
                self.seen.turn =
                    Some(capacity.ask((&self.uid, None), policy, true, Timestamp::now()));
            }
            Step::Admit => {
                self.seen.is_resumed |= self.seen.phase == Phase::Suspended;
                (self.seen.is_admitted, self.seen.is_headed) = (true, self.spec.settings.headed);
                self.set_phase(Phase::Starting, None);
                self.handle.is_admitted.store(true, Ordering::SeqCst);
            }
            Step::CreatePod | Step::ClaimPod => self.start_browser().await,
            Step::Pin => self.seen.is_pinned = true,
            Step::Contact | Step::Bind => self.contact(step == Step::Bind).await,
            Step::Serve(serving, again) => {
                self.serve(&serving);
                return Some(again);
            }
            Step::Suspend(Cause { reason, message }) => {
                self.seen.failed_resume = (reason == Reason::ResumeFailed).then_some(message);
                self.set_phase(Phase::Suspended, self.seen.failed_resume.clone());
            }
            Step::StaySuspended(cause, again) if cause.reason == Reason::Queued => {
                return Some(again);
            }
            Step::StaySuspended(cause, _) => {
                // Or a refused resume would take up room later, when nobody is asking.
                (self.spec.suspended, self.spec.settings.headed) = (true, self.was_headed);
                (self.seen.failed_resume, self.seen.pod) = (None, PodState::None);
                self.set_phase(Phase::Suspended, None);
                self.answer(Some(cause).filter(|it| it.reason != Reason::Suspended));
                return Some(Duration::MAX);
            }
            Step::Fail(cause) => {
                // It stays listed for a while, so that its user learns the cause.
                let kept = Timestamp::now().checked_add(self.policy.limits.idle_timeout.duration());
                self.seen.expires_at = kept.unwrap_or(self.seen.expires_at);
                self.set_phase(Phase::Failed, Some(cause.message.clone()));
                self.failure = Some(cause.clone());
                self.answer(Some(cause));
            }
            Step::RemovePod => self.remove_browser().await,
            Step::Requeue(again) if self.seen.phase == Phase::Failed => {
                self.answer(self.failure.clone());
                return Some(again);
            }
            Step::Wait(_, again) | Step::Requeue(again) => return Some(again),
            Step::End(Cause { reason, .. }) => {
                self.ending = Some(reason);
                if reason == Reason::Idle {
                    let mut idled = self.shared.idled.lock();
                    idled.truncate(REMEMBERED_ENDINGS);
                    idled.push_front((self.id.clone(), self.handle.session.borrow().created_at));
                }
                self.handle.end.cancel();
            }
        }
        None
    }

    /// For every phase but [`Phase::Active`]. `failure` is why it has no browser.
    fn set_phase(&mut self, phase: Phase, failure: Option<String>) {
        if let Some(cause) = failure.as_ref().filter(|_| self.browser.is_some()) {
            tracing::warn!(session = self.id, cause, "the browser failed");
        }
        (self.seen.phase, self.seen.is_ready, self.seen.is_saved) = (phase, false, false);
        (self.seen.since, self.seen.browser) = (Some(Timestamp::now()), None);
        if phase != Phase::Starting {
            self.seen.turn = None;
            let mut capacity = self.shared.capacity.lock();
            capacity.leave_queue(&self.uid);
            capacity.set_running(&self.uid, None);
        }
        self.handle.session.send_modify(|it| {
            it.reason = failure.or(it.reason.take().filter(|_| phase != Phase::Starting));
            (it.phase, it.endpoint, it.settings.headed) = (phase, None, self.spec.settings.headed);
            (it.awaits_restore, it.wants_suspend) = (false, false);
        });
    }

    fn serve(&mut self, Serving { awaits_restore, suspension }: &Serving) {
        if self.seen.phase != Phase::Active {
            let (policy, resumed) = (&self.policy.name, self.seen.is_resumed);
            tracing::info!(session = self.id, policy, resumed, "session opened");
        }
        (self.seen.phase, self.seen.is_ready) = (Phase::Active, !awaits_restore);
        self.was_headed = self.seen.is_headed;
        self.handle.session.send_modify(|it| {
            (it.phase, it.awaits_restore) = (Phase::Active, *awaits_restore);
            it.endpoint = self.browser.as_ref().and_then(|browser| browser.endpoint.clone());
            it.wants_suspend = suspension.as_ref().is_some_and(|it| it.reason.asks_for_save());
        });
        self.answer(None);
    }

    fn answer(&mut self, refusal: Option<Cause>) {
        let outcome: Result<Session, _> =
            match refusal.map(|it| (it.message.clone(), Failure::from(it))) {
                Some((words, Failure { code: Code::SessionFailed, .. })) => Err(Failure::new(
                    Code::SessionFailed,
                    format!("the browser did not start: {words}"),
                )),
                Some((_, failure)) => Err(failure),
                None => Ok(self.handle.session.borrow().clone()),
            };
        self.waiting.drain(..).for_each(|reply| drop(reply.send(outcome.clone())));
    }

    async fn start_browser(&mut self) {
        self.seen.pod = match self.shared.warm.take_or_spawn(&self.id, self.seen.is_headed).await {
            Ok(child) => {
                let persona = self.spec.settings.proxy_persona.as_deref();
                self.shared.directory.set_with(
                    &child.pod_id,
                    &self.id,
                    persona,
                    self.policy.clone(),
                );
                self.browser = Some(Browser::new(child));
                PodState::Starting(Cause::new(Reason::PodStarting, "the browser is starting"))
            }
            Err(cause) => {
                let message = format!("cannot run cloche browser: {cause}");
                PodState::Missing(Cause::new(Reason::PodRefused, message))
            }
        };
    }

    async fn contact(&mut self, binds: bool) {
        let (Some(browser), Shared { controller_key, egress_key, .. }) =
            (&mut self.browser, &*self.shared)
        else {
            return self.handle.end.cancel();
        };
        let (uid, resumed) = (browser.child.pod_id.clone(), self.seen.is_resumed);
        let bind = || {
            self.spec.binding(
                uid,
                (&self.policy, self.policy_version),
                Placement::Local,
                resumed,
                egress_key,
            )
        };
        let asked = async { browser.status(binds.then(bind).transpose()?, controller_key).await };
        let Some(status) = self.handle.end.run_until_cancelled(asked).await else { return };
        let since = self.unreachable_since.unwrap_or_else(Timestamp::now);
        self.unreachable_since = status.is_err().then_some(since);
        match status.map_err(|error| error.to_string()) {
            // It has said that it listens, so there is nothing to wait for.
            Err(error) if self.seen.phase != Phase::Active => {
                self.seen.pod = PodState::Ended(Cause::new(Reason::BrowserUnreachable, error));
            }
            status => {
                self.seen.browser = Some(status.map_err(|error| Unreachable { since, error }))
            }
        }
    }

    async fn remove_browser(&mut self) {
        (self.seen.pod, self.unreachable_since) = (PodState::None, None);
        if let Some(Browser { child, .. }) = self.browser.take() {
            self.shared.directory.remove(&child.pod_id);
            child.finish().await;
        }
    }
}
