//! Named upstream proxies. Their credentials go to the egress proxy, and to nobody else.

use async_trait::async_trait;
use cloche_policy::Policy;
use cloche_policy::identity::{Identity, Role};
use cloche_protocol::egress::{PersonaSource, Upstream};
use cloche_protocol::{Code, Failure};
use cloche_store::vault::{Label, Shelf, Slot};
use cloche_store::{Event, Store};
use serde_json::{Value, json};

use super::saved::{check_name, corrupt, only_named, only_namespace, shared_slot, shut};
use crate::arguments::{decode, inputs};
use crate::audit::{Entry, unavailable};
use crate::reach::{check_person, too_low};
use crate::{Arguments, Call, Tools};

const MAX_TEXT_BYTES: usize = 500;

inputs! {
    NewPersona {
        name: String,
        server: String,
        ..
        username: String,
        password: String,
        description: String,
        namespace: String,
    }
}

pub(crate) struct StoredPersonas(pub Store);

#[async_trait]
impl PersonaSource for StoredPersonas {
    async fn find(&self, namespace: &str, name: &str) -> Result<Option<Upstream>, String> {
        let slot = shared_slot(Shelf::Persona, namespace, name);
        let found = self.0.unseal(&slot).await.map_err(|cause| shut(&slot, cause).message)?;
        let Some((Label { about, .. }, secret)) = found else { return Ok(None) };
        let (username, password): (Option<String>, Option<String>) =
            serde_json::from_slice(&secret).map_err(|_| corrupt(&slot).message)?;
        let server = about["server"].as_str().unwrap_or_default();
        Upstream::new(server, username.as_deref(), password.as_deref()).map(Some)
    }
}

fn persona_json(Label { slot, about, .. }: &Label) -> Value {
    json!({
        "name": slot.name,
        "namespace": slot.namespace,
        "server": about["server"],
        "description": about["description"],
        "username": null,
        "has_username": about["has_username"],
        "has_password": about["has_password"],
    })
}

/// A persona serves every policy that lists it, so an admin of one policy may not change it.
fn check_admin(caller: &Identity, namespace: &str) -> Result<(), Failure> {
    let whole = caller.reach.iter().filter(|it| it.role == Role::Admin && it.policy.is_none());
    match whole.into_iter().any(|it| it.namespace.as_deref().is_none_or(|own| own == namespace)) {
        true => Ok(()),
        false => Err(too_low(caller, "the role admin in the whole namespace")),
    }
}

fn event(status: &str, slot: &Slot, call: &Call) -> Event {
    let (action, namespace) = (Some(slot.name.clone()), Some(slot.namespace.clone()));
    Event { action, namespace, ..Event::new("persona", status).by(&call.caller) }
}

impl Tools {
    pub async fn personas(&self, namespace: Option<&str>, call: &Call) -> Result<Value, Failure> {
        let entry = self.begin_for_approver("personas.list", call);
        let all = self.visible_personas(namespace, call).await;
        entry.finish(all.map(|all| all.iter().map(persona_json).collect()))
    }

    pub async fn persona(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut entry = self.begin("personas.get", call)?;
        let found = self.find_persona(name, namespace, call, &mut entry).await;
        entry.finish(found.as_ref().map(persona_json).map_err(Failure::clone))
    }

    pub async fn delete_persona(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut entry = self.begin("personas.delete", call)?;
        let deleted = async {
            let Label { slot, .. } = self.find_persona(name, namespace, call, &mut entry).await?;
            check_admin(&call.caller, &slot.namespace)?;
            self.store.remove(&slot, event("deleted", &slot, call)).await.map_err(unavailable)?;
            Ok(json!({ "deleted": true, "name": name }))
        };
        let deleted = deleted.await;
        entry.finish(deleted)
    }

    /// Creates or replaces one.
    pub async fn set_persona(&self, arguments: Arguments, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin("personas.set", call)?;
        let set = async {
            let NewPersona { name, server, username, password, description, namespace } =
                decode(arguments)?;
            entry.detail("persona", &name);
            check_person(&call.caller)?;
            let mut own = self.policies_of(&call.caller);
            own.retain(|policy| namespace.as_ref().is_none_or(|it| *it == policy.namespace));
            let namespace = only_namespace(own.iter().map(|policy| &policy.namespace))?
                .ok_or_else(|| Failure::invalid("there is no policy in that namespace."))?;
            entry.place_in(namespace, None);
            check_admin(&call.caller, namespace)?;
            check_name("name", &name)?;
            let description = description.unwrap_or_default();
            if description.len().max(server.len()) > MAX_TEXT_BYTES {
                let message = format!("server and description take up to {MAX_TEXT_BYTES} bytes.");
                return Err(Failure::invalid(message));
            }
            Upstream::new(&server, username.as_deref(), password.as_deref())
                .map_err(Failure::invalid)?;
            let has = |text: &Option<String>| text.as_ref().is_some_and(|it| !it.is_empty());
            let about = json!({
                "server": server.trim(),
                "description": description,
                "has_username": has(&username),
                "has_password": has(&password),
            });
            let slot = shared_slot(Shelf::Persona, namespace, &name);
            self.check_room(&slot).await?;
            let event = Event { details: about.clone(), ..event("saved", &slot, call) };
            let secret = json!([username, password]).to_string().into_bytes();
            let label = self.store.put(slot, about, secret, Some(event)).await;
            Ok(persona_json(&label.map_err(unavailable)?))
        };
        let set = set.await;
        entry.finish(set)
    }

    /// Whether a session of this policy can start with the persona.
    pub(super) async fn check_persona(&self, name: &str, policy: &Policy) -> Result<(), Failure> {
        check_name("proxy_persona", name)?;
        policy.check_persona(name)?;
        let slot = shared_slot(Shelf::Persona, &policy.namespace, name);
        self.unseal(&slot).await?.map(drop).ok_or_else(|| no_persona(name))
    }

    async fn find_persona(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Label, Failure> {
        entry.detail("persona", name);
        let found = only_named(self.visible_personas(namespace, call).await?, name)?;
        let label = found.ok_or_else(|| no_persona(name))?;
        entry.place_in(&label.slot.namespace, None);
        Ok(label)
    }

    /// Those that the caller may use or change.
    async fn visible_personas(
        &self,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<Vec<Label>, Failure> {
        let mut all = self.store.labels(Shelf::Persona, None).await.map_err(unavailable)?;
        let own = self.policies_of(&call.caller);
        all.retain(|Label { slot, .. }| {
            let mut beside = own.iter().filter(|policy| policy.namespace == slot.namespace);
            namespace.is_none_or(|asked| asked == slot.namespace)
                && (beside.any(|policy| policy.check_persona(&slot.name).is_ok())
                    || check_admin(&call.caller, &slot.namespace).is_ok())
        });
        Ok(all)
    }
}

fn no_persona(name: &str) -> Failure {
    let message = format!("there is no proxy persona \"{name:.120}\". Ask an admin to add it.");
    Failure::new(Code::NotFound, message)
}
