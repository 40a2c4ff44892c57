//! What jobs and schedules need of the one path: its checks, its audit trail and its store.

use cloche_policy::Placement;
use cloche_policy::identity::{Reach, Role};
use cloche_protocol::Failure;
use cloche_store::Store;

use crate::audit::Entry;
pub use crate::audit::unavailable as store_failure;
use crate::reach::{reach_as, too_low};
use crate::{Arguments, Call, Tools, arguments};

/// One call about a job or a schedule, which is recorded however it ends.
pub struct Recorded<'a> {
    tools: &'a Tools,
    call: &'a Call,
    action: &'a str,
    entry: Entry,
}

/// Whose something is.
pub struct Tenant {
    pub namespace: String,
    pub policy: String,
}

impl Tools {
    pub fn recorded<'a>(
        &'a self,
        action: &'a str,
        call: &'a Call,
    ) -> Result<Recorded<'a>, Failure> {
        Ok(Recorded { tools: self, call, action, entry: self.begin(action, call)? })
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Whether sessions live and die with this process.
    pub fn is_local(&self) -> bool {
        self.backend.placement() == Placement::Local
    }
}

impl Recorded<'_> {
    /// Where the caller has `role`, which must be somewhere.
    pub fn reach(&self, role: Role) -> Result<Vec<Reach>, Failure> {
        let reach = reach_as(&self.call.caller, role);
        if reach.is_empty() { Err(self.too_low(role)) } else { Ok(reach) }
    }

    /// What is out of the caller's reach is `missing`, as if it did not exist.
    pub fn enter(
        &mut self,
        (namespace, policy): (&str, &str),
        role: Role,
        missing: Failure,
    ) -> Result<(), Failure> {
        let held = self.call.caller.role_in(namespace, policy).ok_or(missing)?;
        self.entry.place_in(namespace, Some(policy));
        if held < role { Err(self.too_low(role)) } else { Ok(()) }
    }

    /// The same for what has an owner.
    pub fn enter_owned(
        &mut self,
        (namespace, policy): (&str, &str),
        owner: Option<&str>,
        missing: Failure,
    ) -> Result<(), Failure> {
        match self.tools.visibility(self.call).sees(namespace, policy, owner) {
            true => self.enter((namespace, policy), Role::Agent, missing),
            false => Err(missing),
        }
    }

    pub async fn tenant_of(&mut self, session_id: &str) -> Result<Tenant, Failure> {
        let session = self.tools.session(session_id, self.call, &mut self.entry).await?;
        Ok(Tenant { namespace: session.namespace, policy: session.policy })
    }

    /// Refuses what opening a session with these settings would refuse now, and opens none.
    pub async fn check_opening(&mut self, settings: Arguments) -> Result<Tenant, Failure> {
        let asked = arguments::decode(settings)?;
        // The entry is that of no session.
        let mut trial = self.tools.begin(self.action, self.call)?;
        let checked = async {
            let (new, policy) = self.tools.plan(&asked, self.call, &mut trial)?;
            self.entry.place_in(&new.namespace, Some(&new.policy));
            self.tools.add_login(new, &policy, asked, self.call, &mut trial).await?;
            Ok(Tenant { namespace: policy.namespace.clone(), policy: policy.name.clone() })
        };
        let checked = checked.await;
        trial.discard();
        checked
    }

    pub fn finish<T>(self, result: Result<T, Failure>) -> Result<T, Failure> {
        self.entry.finish(result)
    }

    /// For what the dashboard asks every few seconds.
    pub fn finish_poll<T>(self, about: &str, result: Result<T, Failure>) -> Result<T, Failure> {
        self.tools.finish_poll(self.entry, &format!("{} {about}", self.action), self.call, result)
    }

    fn too_low(&self, role: Role) -> Failure {
        too_low(&self.call.caller, &format!("the role {role:?}").to_lowercase())
    }
}
