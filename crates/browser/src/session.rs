//! The one session that this browser serves: its binding, its turn-taking and its idle clock.

use std::sync::Arc;
use std::time::Duration;

use cloche_guard::push_bounded;
use cloche_policy::AllowRule;
use cloche_protocol::commands::{
    Cancel, Decide, Flush, Freeze, Navigate, ReadFile, ReadTrace, ReserveFiles, Restore,
    RestoreFile, SaveState, WriteFile,
};
use cloche_protocol::tokens::PublicKey;
use cloche_protocol::{
    AnyCommand, Binding, Bound, Code, Command, ControlCommand, DOMAIN_VERSION, Extras, Failure,
    Isolation, Method, Records, Release, Response, Standing, StartPage, Status, StepResult,
};
use futures::FutureExt;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::commands::files::{read_file, restore_file, write_file};
use crate::driver::Driver;
use crate::idempotency::{KeyedCalls, is_put_off};
use crate::secrets::{ReplyRedactor, check_placeholders};
use crate::state::Browser;
use crate::{Config, Done, Result, respond};

const REMEMBERED_CANCELS: usize = 256;
const LONGEST_QUEUE_WAIT: Duration = Duration::from_secs(60);

pub struct Session {
    pub browser: Arc<Browser>,
    pod_id: String,
    controller_key: PublicKey,
    version: String,
    chromium_sandbox: bool,
    binding: watch::Sender<Option<Arc<Binding>>>,
    isolation: watch::Receiver<Isolation>,
    driver: Arc<tokio::sync::Mutex<Driver>>,
    /// How many calls are running, and when the last one ended.
    activity: Mutex<(usize, Instant)>,
    keyed_calls: Mutex<KeyedCalls>,
}

impl Session {
    pub fn new(
        config: &Config,
        version: String,
        browser: Arc<Browser>,
        binding: watch::Sender<Option<Arc<Binding>>>,
        isolation: watch::Receiver<Isolation>,
    ) -> Self {
        Self {
            driver: Arc::new(Driver::new(browser.clone()).into()),
            browser,
            pod_id: config.pod_id.clone(),
            controller_key: config.controller_key.clone(),
            version,
            chromium_sandbox: matches!(config.source, crate::Source::Start { sandbox: true, .. }),
            binding,
            isolation,
            activity: Mutex::new((0, Instant::now())),
            keyed_calls: Mutex::default(),
        }
    }

    pub fn status(&self) -> Status {
        let binding = self.binding.borrow().clone();
        let (running, last) = *self.activity.lock();
        // Together, or a restore that ends meanwhile would seem to have no start page.
        let (awaits_restore, start_page) =
            self.browser.read(|state| (state.logins.awaits_restore, state.start_page.clone()));
        Status {
            domain_version: DOMAIN_VERSION,
            awaits_restore,
            takeover: self.browser.read(|state| state.control.takeover.clone()),
            has_desktop: self.browser.read(|state| state.control.desktop.is_some()),
            ended_holds: self.browser.read(|state| {
                let ended = Vec::from_iter(state.guard.ended_holds().cloned());
                ReplyRedactor::new(&state.secrets).scrub(ended).unwrap_or_default()
            }),
            start_page,
            browser: self.version.clone(),
            chromium_sandbox: self.chromium_sandbox,
            isolation: *self.isolation.borrow(),
            // A session that waits for an approver or a person is not idle.
            idle_millis: if running > 0
                || self.browser.read(|state| state.control.takeover.reason.is_some())
                || self.browser.read(|state| state.guard.awaits_approver(Instant::now().into_std()))
            {
                0
            } else {
                last.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
            },
            page: binding.as_ref().and_then(|_| {
                self.browser.read(|state| {
                    ReplyRedactor::new(&state.secrets)
                        .scrub(state.tabs.active_tab()?.page.clone())
                        .ok()
                })
            }),
            bound: binding.map(|own| Bound {
                session_uid: own.session_uid.clone(),
                policy_version: own.policy_version,
            }),
        }
    }

    pub fn binding(&self) -> Result<Arc<Binding>, Failure> {
        let binding = self.binding.borrow().clone();
        binding.ok_or_else(|| {
            Failure::new(Code::Unavailable, "this browser is not bound to a session yet.")
        })
    }

    /// Binds once. After that it takes only newer policies for the same session.
    pub fn bind(self: &Arc<Self>, signed: &str) -> Result<Status, Failure> {
        let verified = self.controller_key.verify_binding(signed, &self.pod_id);
        let mut binding =
            verified.map_err(|error| Failure::new(Code::Unauthorized, error.to_string()))?;
        let opened = self.binding.borrow().as_deref().map(opened_hosts).unwrap_or_default();
        binding.policy = binding.policy.with_opened(&opened, binding.placement);
        let binding = Arc::new(binding);
        binding.viewport.check()?;
        if !self.isolation.borrow().permits_pages() {
            return Err(Failure::new(
                Code::Unavailable,
                "isolation is not proven yet, so nothing may load.",
            ));
        }
        let mut refused = false;
        self.binding.send_if_modified(|current| {
            match current {
                Some(own) if own.session_uid != binding.session_uid => refused = true,
                Some(own) if own.policy_version >= binding.policy_version => {}
                _ => {
                    self.browser.update(|state| state.bind(binding.clone()));
                    if current.replace(binding.clone()).is_none() {
                        self.start(&binding);
                    }
                    return true;
                }
            }
            false
        });
        if refused {
            return Err(Failure::new(
                Code::Unauthorized,
                "this browser belongs to another session, and is never reused.",
            ));
        }
        Ok(self.status())
    }

    fn start(self: &Arc<Self>, binding: &Arc<Binding>) {
        self.activity.lock().1 = Instant::now();
        // The turn is taken now, so that the first command finds the start page loaded.
        let (Some(url), Ok(mut driver)) = (
            binding.start_url.clone().filter(|_| !binding.setup.awaits_restore),
            self.driver.clone().try_lock_owned(),
        ) else {
            return;
        };
        let (session, binding) = (self.clone(), binding.clone());
        self.browser.update(|state| state.start_page = StartPage::Loading);
        tokio::spawn(async move {
            let _busy = session.busy();
            let ran = driver.run(&Navigate { url }.into(), &Extras::default(), &binding).await;
            let response = ran.unwrap_or_else(Response::from);
            if let Some(failure) = response.failure() {
                session.browser.notice(format!("The start address did not load: {failure}"));
            }
            session.browser.update(|state| state.start_page = StartPage::after(response.failure()));
        });
    }

    /// A command runs to its end even if its caller goes away, so a repeat can be given its answer.
    pub async fn run(self: Arc<Self>, command: AnyCommand, mut extras: Extras) -> Response {
        let idempotency_key = extras.idempotency_key.take();
        let start = |command| {
            let cut_short = |_| Failure::new(Code::Internal, "the command was cut short.").into();
            let task = tokio::spawn(self.clone().execute(command, extras).boxed());
            task.map(move |ended| ended.unwrap_or_else(cut_short))
        };
        let Some(key) = idempotency_key else { return start(command).await };
        let response = self.keyed_calls.lock().run_once(key, command, |it| start(it).boxed());
        response.await
    }

    async fn execute(self: Arc<Self>, command: AnyCommand, extras: Extras) -> Response {
        let _busy = self.busy();
        let response = match command {
            AnyCommand::Page(command) => self.run_on_page(&command, &extras).await,
            AnyCommand::Control(command) => self.run_control(command, &extras).await,
        };
        response.unwrap_or_else(Response::from)
    }

    async fn run_on_page(&self, command: &Command, extras: &Extras) -> Result<Response> {
        command.check(&self.binding()?.policy)?;
        check_placeholders(command)?;
        if let Command::WriteFile(it) = command {
            return Ok(respond::<WriteFile>(write_file(&self.browser, it)));
        }
        let missing_files =
            self.browser.read(|state| state.files.stored_among(&command.file_names()));
        if !missing_files.is_empty() {
            let problem = "a file of this call is still to be brought back. Try again.";
            let records = Records { missing_files, ..Records::default() };
            return Ok(Response { records, ..Failure::new(Code::AwaitsFiles, problem).into() });
        }
        let (mut driver, binding) = self.take_turn(extras).await?;
        // The policy may have narrowed while this call waited its turn.
        command.check(&binding.policy)?;
        Ok(self.report(command.method(), driver.run(command, extras, &binding).await))
    }

    /// Those that need no page do not wait their turn.
    async fn run_control(&self, command: ControlCommand, extras: &Extras) -> Result<Response> {
        self.binding()?;
        let browser = &self.browser;
        let with_records = |records| Response { records, ..respond::<Flush>(Ok(Done::default())) };
        let response = match command {
            ControlCommand::Decide(it) => return Ok(self.decide(&it, extras).await),
            ControlCommand::ReadFile(it) => respond::<ReadFile>(read_file(browser, &it)),
            ControlCommand::RestoreFile(it) => respond::<RestoreFile>(restore_file(browser, &it)),
            ControlCommand::ReserveFiles(ReserveFiles { own, others }) => {
                browser.update(|state| state.files.reserve_names(&own, &others));
                respond::<ReserveFiles>(Ok(Done::default()))
            }
            ControlCommand::Cancel(Cancel { call_id }) => {
                browser.update(|state| {
                    push_bounded(&mut state.cancelled, call_id, REMEMBERED_CANCELS)
                });
                respond::<Cancel>(Ok(Done::default()))
            }
            ControlCommand::Flush(_) => {
                let records = browser.update(|state| state.take_records(true));
                with_records(browser.reply_redactor().records(records)?)
            }
            ControlCommand::ReadRecording(_) => {
                let steps = browser
                    .reply_redactor()
                    .scrub(browser.read(|state| state.recording.newest()))?;
                with_records(Records { steps, ..Records::default() })
            }
            ControlCommand::ReadTrace(ReadTrace { after }) => respond::<ReadTrace>(Ok(
                Done::silent(browser.read(|state| state.trace.read(after))),
            )),
            ControlCommand::Freeze(it) => {
                respond::<Freeze>(self.take_turn(extras).await?.0.freeze(it))
            }
            ControlCommand::SaveState(it) => {
                let (mut driver, binding) = self.take_turn(extras).await?;
                self.for_store(respond::<SaveState>(
                    driver.save(it, &self.keyed_calls, &binding).await,
                ))
            }
            ControlCommand::Restore(it) => {
                let (mut driver, binding) = self.take_turn(extras).await?;
                self.for_store(respond::<Restore>(
                    driver.restore(it, &self.keyed_calls, &binding).await,
                ))
            }
        };
        Ok(response)
    }

    /// Says what became of the write, however the command ended.
    async fn decide(&self, decide: &Decide, extras: &Extras) -> Response {
        let mut response = match self.take_turn(extras).await {
            Ok((mut driver, binding)) => {
                self.report(Decide::NAME, driver.decide(decide, extras, &binding).await)
            }
            Err(failure) => failure.into(),
        };
        let delivery = self
            .browser
            .read(|state| state.guard.delivery_of(&decide.hold, Instant::now().into_std()));
        match self.browser.reply_redactor().scrub(delivery) {
            Ok(delivery) => {
                response.records.release = Some(delivery.map_or(Release::StillHeld, Release::Ended))
            }
            Err(failure) => response = failure.into(),
        }
        response
    }

    async fn take_turn(
        &self,
        extras: &Extras,
    ) -> Result<(tokio::sync::MutexGuard<'_, Driver>, Arc<Binding>)> {
        let problem = "earlier calls of this session are still running, and this one did not start. Try again.";
        let driver = timeout(LONGEST_QUEUE_WAIT, self.driver.lock()).await;
        let driver = driver.map_err(|_| Failure::new(Code::Timeout, problem))?;
        extras.standing.iter().for_each(|standing| self.take_standing(standing));
        Ok((driver, self.binding()?))
    }

    fn take_standing(&self, standing: &Standing) {
        self.browser.update(|state| state.guard.take_standing(standing));
        self.binding.send_if_modified(|current| {
            let Some(own) =
                current.as_mut().filter(|own| opened_hosts(own).len() + standing.hosts.len() > 0)
            else {
                return false;
            };
            let policy = own.policy.with_opened(&standing.hosts, own.placement);
            let is_new = policy != own.policy;
            if is_new {
                *own = Arc::new(Binding { policy, ..(**own).clone() });
                self.browser.update(|state| state.bind(own.clone()));
            }
            is_new
        });
    }

    /// A saved login goes to the store and not to a model, and is of no use scrubbed.
    fn for_store(&self, response: Response) -> Response {
        match response.failure() {
            Some(_) => self.browser.reply_redactor().response(response),
            None => response,
        }
    }

    /// Adds all that has happened since the last response, and hides what must not leave.
    fn report(&self, method: &str, result: Result<Response>) -> Response {
        let mut response = result.unwrap_or_else(Response::from);
        self.browser.update(|state| {
            let error = match &response.result {
                StepResult::Done(_) => None,
                StepResult::Held(_) => Some(Code::ApprovalRequired),
                StepResult::Failed(failure) => Some(failure.code),
            };
            let action = json!({ "command": method, "ok": error.is_none(), "error": error });
            state.notices.announce("action", action);
            if is_put_off(&response) {
                return;
            }
            state.report(&mut response.report);
            response.records = state.take_records(false);
            if let StepResult::Failed(Failure { message, .. }) = &response.result {
                response.report.blocked.retain(|blocked| !message.contains(&blocked.reason));
            }
        });
        self.browser.reply_redactor().response(response)
    }

    /// Holds the idle clock at zero until dropped.
    pub fn busy(&self) -> impl Drop + use<'_> {
        struct Busy<'a>(&'a Mutex<(usize, Instant)>);
        impl Drop for Busy<'_> {
            fn drop(&mut self) {
                let mut activity = self.0.lock();
                *activity = (activity.0 - 1, Instant::now());
            }
        }
        self.activity.lock().0 += 1;
        Busy(&self.activity)
    }
}

fn opened_hosts(binding: &Binding) -> Vec<AllowRule> {
    binding.policy.egress.allow.iter().filter(|rule| rule.is_opened).cloned().collect()
}
