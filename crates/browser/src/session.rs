//! The one session that this browser serves: its binding, its turn-taking and its idle clock.

use std::mem::take;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cloche_policy::Grant;
use cloche_protocol::commands::{Decide, Navigate};
use cloche_protocol::tokens::PublicKey;
use cloche_protocol::{
    Binding, Bound, Code, Command, DOMAIN_VERSION, Extras, Failure, Isolation, Reply, Status,
    reply_in,
};
use futures::FutureExt;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::driver::{Driver, without_page};
use crate::idempotency::{KeyedCalls, is_put_off};
use crate::secrets::{Outgoing, check_placeholders};
use crate::state::{Browser, viewport_override};
use crate::{Config, lock};

const LONGEST_QUEUE_WAIT: Duration = Duration::from_secs(60);

type Outcome = Result<Reply, Failure>;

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
        let (running, last) = *lock(&self.activity);
        Status {
            domain_version: DOMAIN_VERSION,
            awaits_restore: self.browser.read(|state| state.awaits_restore()),
            takeover: self.browser.read(|state| state.control.takeover.clone()),
            has_desktop: self.browser.read(|state| state.control.desktop.is_some()),
            ended_holds: self.browser.read(|state| {
                let ended = Vec::from_iter(state.guard.deliveries.ended_holds().cloned());
                Outgoing::new(state).scrub(ended).unwrap_or_default()
            }),
            browser: self.version.clone(),
            chromium_sandbox: self.chromium_sandbox,
            isolation: *self.isolation.borrow(),
            // A session that waits for an approver is not idle.
            idle_millis: if running > 0 || self.browser.read(|state| state.guard.has_offered()) {
                0
            } else {
                last.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
            },
            page: binding.as_ref().and_then(|_| {
                self.browser
                    .read(|state| Outgoing::new(state).scrub(state.active_tab()?.page.clone()).ok())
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
        let binding = Arc::new(
            verified.map_err(|error| Failure::new(Code::Unauthorized, error.to_string()))?,
        );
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
                    let refusal = binding.policy.check_grant(Grant::Downloads).err();
                    self.browser.update(|state| {
                        state.downloads.refusal = refusal;
                        state.binding = Some(binding.clone());
                    });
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
        lock(&self.activity).1 = Instant::now();
        self.browser.update(|state| {
            state.viewport = binding.viewport;
            state.emulate_all();
            state.tabs.iter().for_each(|tab| {
                self.browser.cdp.post(&tab.session, viewport_override(binding.viewport))
            });
        });
        // The turn is taken now, so that the first command finds the start page loaded.
        let (Some(url), Ok(mut driver)) = (
            binding.start_url.clone().filter(|_| !binding.setup.awaits_restore),
            self.driver.clone().try_lock_owned(),
        ) else {
            return;
        };
        let (session, binding) = (self.clone(), binding.clone());
        tokio::spawn(async move {
            let _busy = session.busy();
            if let Err(failure) =
                driver.run(Navigate { url }.into(), Extras::default(), &binding).await
            {
                session.browser.update(|state| {
                    state.notice(format!("The start address did not load: {failure}"))
                });
            }
        });
    }

    /// A command runs to its end even if its caller goes away, so a repeat can be given its answer.
    pub async fn run(self: Arc<Self>, command: Command, mut extras: Extras) -> Outcome {
        let idempotency_key = extras.idempotency_key.take();
        let start = |command| {
            let task = tokio::spawn(self.clone().execute(command, extras));
            task.map(|ended| {
                ended.unwrap_or_else(|_| {
                    Err(Failure::new(Code::Internal, "the command was cut short."))
                })
            })
        };
        let Some(key) = idempotency_key else { return start(command).await };
        let answer = lock(&self.keyed_calls).run_once(key, command, |it| start(it).boxed());
        answer.await
    }

    async fn execute(self: Arc<Self>, command: Command, extras: Extras) -> Outcome {
        let Command::Decide(Decide { hold, .. }) = &command else {
            return self.execute_in_turn(command, extras).await;
        };
        let hold = hold.clone();
        let mut outcome = self.execute_in_turn(command, extras).await;
        let reply = reply_in(&mut outcome);
        let delivery = self.browser.read(|it| Outgoing::new(it).scrub(it.guard.delivery_of(&hold)));
        reply.delivery = delivery?;
        reply.is_still_held = reply.delivery.is_none();
        outcome
    }

    async fn execute_in_turn(&self, command: Command, extras: Extras) -> Outcome {
        let _busy = self.busy();
        command.check(&self.binding()?.policy)?;
        check_placeholders(&command)?;
        if let Some(outcome) = without_page(&self.browser, &command) {
            return outcome;
        }
        let new_files = self.browser.read(|state| state.files.stored_among(&command.file_names()));
        if !new_files.is_empty() {
            let problem = "a file of this call is still to be brought back. Try again.";
            let missing = Reply { new_files, ..Reply::default() };
            return Err(Failure::new(Code::AwaitsFiles, problem).with(missing));
        }
        let mut driver = timeout(LONGEST_QUEUE_WAIT, self.driver.lock()).await.map_err(|_| {
            Failure::new(Code::Timeout, "earlier calls of this session are still running, and this one did not start. Try again.")
        })?;
        // The policy may have narrowed while this call waited its turn.
        let binding = self.binding()?;
        command.check(&binding.policy)?;
        let method = command.method();
        let is_for_store =
            matches!(command, Command::Freeze(_) | Command::SaveState(_) | Command::Restore(_));
        if matches!(command, Command::SaveState(_)) {
            let calls = lock(&self.keyed_calls).save();
            self.browser.update(|state| state.logins.calls_to_save = calls);
        }
        let mut outcome = driver.run(command, extras, &binding).await;
        // A saved login goes to the store and not to a model, and is of no use scrubbed.
        if is_for_store {
            let restored = self.browser.update(|state| take(&mut state.logins.restored_calls));
            lock(&self.keyed_calls).restore(restored);
            return outcome
                .or_else(|failure| self.browser.read(Outgoing::new).outcome(Err(failure)));
        }
        self.browser.update(|state| {
            let error = outcome.as_ref().err().map(|failure| failure.code);
            state.announce(
                "action",
                json!({ "command": method, "ok": error.is_none(), "error": error }),
            );
            if is_put_off(&outcome) {
                return;
            }
            match &mut outcome {
                Ok(reply) => state.tell(reply),
                Err(Failure { so_far, message, .. }) => {
                    let reply = so_far.get_or_insert_default();
                    state.tell(reply);
                    reply.blocked.retain(|blocked| !message.contains(&blocked.reason));
                }
            }
        });
        self.browser.read(Outgoing::new).outcome(outcome)
    }

    /// Holds the idle clock at zero until dropped.
    pub fn busy(&self) -> impl Drop + use<'_> {
        struct Busy<'a>(&'a Mutex<(usize, Instant)>);
        impl Drop for Busy<'_> {
            fn drop(&mut self) {
                let mut activity = lock(self.0);
                *activity = (activity.0 - 1, Instant::now());
            }
        }
        lock(&self.activity).0 += 1;
        Busy(&self.activity)
    }
}
