//! One call while it runs: who makes it, what they may see, and its audit entry.

use std::ops::Deref;
use std::sync::Arc;

use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Policies, Session};
use cloche_store::{Event, Store};
use parking_lot::{Mutex, MutexGuard};

use super::{Call, Spec};
use crate::audit::{Entry, unavailable};

/// Cheap to clone.
#[derive(Clone)]
pub struct Context(Arc<CallState>);

pub struct CallState {
    pub spec: Spec,
    pub call: Call,
    entry: Mutex<Entry>,
    store: Store,
    policies: Policies,
}

impl Deref for Context {
    type Target = CallState;

    fn deref(&self) -> &CallState {
        &self.0
    }
}

pub(crate) fn lacks(caller: &Identity, needed: &str) -> Failure {
    let message = format!("this needs {needed}, which {} lacks. Ask one who has it.", caller.name);
    Failure::new(Code::Forbidden, message)
}

/// With no authentication, any caller may be the agent's own shell.
fn check_person(caller: &Identity) -> Result<(), Failure> {
    let message = "this is for a person, and needs the operator token. Run `cloche dashboard`, or \
        send it as Authorization: Bearer TOKEN. An agent gives its user the link instead.";
    match caller.lacks_operator_token() {
        true => Err(Failure::new(Code::Forbidden, message)),
        false => Ok(()),
    }
}

impl Context {
    pub(super) fn new(spec: Spec, call: Call, store: Store, policies: Policies) -> Self {
        let entry = Mutex::new(Entry::new(spec.name, &call));
        Self(Arc::new(CallState { spec, call, entry, store, policies }))
    }

    /// For checking what the same caller could do as an agent. It leaves no audit event.
    pub(crate) fn dry_run(&self) -> Self {
        let spec = Spec::new(self.spec.name, Role::Agent, self.spec.effect);
        Self::new(spec, self.call.clone(), self.store.clone(), self.policies.clone())
    }

    pub fn caller(&self) -> &Identity {
        &self.call.caller
    }

    pub fn audit(&self) -> MutexGuard<'_, Entry> {
        self.entry.lock()
    }

    /// Must succeed before the call changes anything.
    pub async fn record_start(&self) -> Result<(), Failure> {
        let event = self.audit().event("started");
        self.store.record(vec![event]).await.map_err(unavailable)
    }

    pub(super) fn note(&self, event: Event) {
        self.store.note(event);
    }

    pub fn visibility(&self) -> Visibility {
        let mut visible = self.policies.visibility(self.caller());
        if self.call.for_operator {
            visible.all.clone_from(&visible.own);
        }
        visible
    }

    pub fn sees(&self, session: &Session) -> bool {
        self.visibility().sees(&session.namespace, &session.policy, session.owner.as_deref())
    }

    /// Where the caller has the operation's role, which must be somewhere.
    pub fn scope(&self) -> Result<Vec<Reach>, Failure> {
        let mut scope = self.caller().reach.clone();
        scope.retain(|reach| reach.role >= self.spec.role);
        if scope.is_empty() { Err(self.lacks_role()) } else { Ok(scope) }
    }

    /// Says which policy the call concerns. That tenant then sees its audit event, and the caller
    /// must have the operation's role there.
    pub fn enter(&self, namespace: &str, policy: &str) -> Result<(), Failure> {
        self.audit().place(namespace, Some(policy));
        if self.caller().role_in(namespace, policy) < Some(self.spec.role) {
            return Err(self.lacks_role());
        }
        self.check_person()
    }

    /// The same for what serves every policy of a namespace, which one policy's admin may not change.
    pub(crate) fn enter_namespace(&self, namespace: &str) -> Result<(), Failure> {
        self.audit().place(namespace, None);
        if self.spec.role > Role::Agent && !self.caller().administers(namespace) {
            return Err(lacks(self.caller(), "the role admin in the whole namespace"));
        }
        self.check_person()
    }

    pub(crate) fn enter_session(
        &self,
        namespace: &str,
        policy: &str,
        id: &str,
    ) -> Result<(), Failure> {
        self.audit().set_session(id, self.policies.named(namespace, policy).as_deref());
        self.enter(namespace, policy)
    }

    fn check_person(&self) -> Result<(), Failure> {
        if self.spec.needs_person { check_person(self.caller()) } else { Ok(()) }
    }

    fn lacks_role(&self) -> Failure {
        lacks(self.caller(), &format!("the role {:?}", self.spec.role).to_lowercase())
    }
}
