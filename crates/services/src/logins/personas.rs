//! Named upstream proxies. Their credentials go to the egress proxy, and to nobody else.

use std::sync::Arc;

use cloche_protocol::egress::Upstream;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Policies;
use cloche_store::vault::{EntryKey, EntryKind, Label};
use cloche_store::{Event, Store};
use serde_json::json;

use super::entries::{check_name, corrupt, only_named, only_namespace, shared_entry, unreadable};
use super::{Named, Vault, Within};
use crate::{Context, inputs, unavailable};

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

crate::outputs! {
    Persona {
        name: String,
        namespace: String,
        server: String,
        description: String,
        /// Never given.
        username: (),
        has_username: bool,
        has_password: bool,
    }
    DeletedPersona {
        deleted: bool,
        name: String,
    }
}

pub(crate) async fn stored_upstream(
    store: &Store,
    namespace: &str,
    name: &str,
) -> Result<Option<Upstream>, String> {
    let entry = shared_entry(EntryKind::Persona, namespace, name);
    let found = store.unseal(&entry).await.map_err(|cause| unreadable(&entry, cause).message)?;
    let Some((Label { about, .. }, secret)) = found else { return Ok(None) };
    let (username, password): (Option<String>, Option<String>) =
        serde_json::from_slice(&secret).map_err(|_| corrupt(&entry).message)?;
    let server = about["server"].as_str().unwrap_or_default();
    Upstream::new(server, username.as_deref(), password.as_deref()).map(Some)
}

impl From<Label> for Persona {
    fn from(Label { entry, about, .. }: Label) -> Self {
        let text = |name| about[name].as_str().unwrap_or_default().to_owned();
        Self {
            name: entry.name,
            namespace: entry.namespace,
            server: text("server"),
            description: text("description"),
            username: (),
            has_username: about["has_username"] == true,
            has_password: about["has_password"] == true,
        }
    }
}

pub struct Personas {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) vault: Arc<Vault>,
}

fn event(status: &str, entry: &EntryKey, cx: &Context) -> Event {
    let (action, namespace) = (Some(entry.name.clone()), Some(entry.namespace.clone()));
    Event { action, namespace, ..Event::new("persona", status).by(cx.caller()) }
}

impl Personas {
    pub async fn list(
        &self,
        cx: &Context,
        Within { namespace }: Within,
    ) -> Result<Vec<Persona>, Failure> {
        Ok(self.visible(cx, namespace.as_deref()).await?.into_iter().map(Persona::from).collect())
    }

    pub async fn get(&self, cx: &Context, named: Named) -> Result<Persona, Failure> {
        self.find(cx, &named).await.map(Persona::from)
    }

    pub async fn delete(&self, cx: &Context, named: Named) -> Result<DeletedPersona, Failure> {
        let Label { entry, .. } = self.find(cx, &named).await?;
        self.store.remove(&entry, event("deleted", &entry, cx)).await.map_err(unavailable)?;
        Ok(DeletedPersona { deleted: true, name: named.name })
    }

    /// Creates or replaces one.
    pub async fn set(&self, cx: &Context, new: NewPersona) -> Result<Persona, Failure> {
        let NewPersona { name, server, username, password, description, namespace } = new;
        cx.audit().detail("persona", &name);
        let mut own = self.policies.usable_by(cx.caller());
        own.retain(|policy| namespace.as_ref().is_none_or(|it| *it == policy.namespace));
        let namespace = only_namespace(own.iter().map(|policy| &policy.namespace))?
            .ok_or_else(|| Failure::invalid("there is no policy in that namespace."))?;
        cx.enter_namespace(namespace)?;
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
        let entry = shared_entry(EntryKind::Persona, namespace, &name);
        self.vault.check_room(&entry).await?;
        let event = Event { details: about.clone(), ..event("saved", &entry, cx) };
        let secret = json!([username, password]).to_string().into_bytes();
        let label = self.store.put(entry, about, secret, Some(event)).await;
        label.map(Persona::from).map_err(unavailable)
    }

    async fn find(
        &self,
        cx: &Context,
        Named { name, namespace }: &Named,
    ) -> Result<Label, Failure> {
        cx.audit().detail("persona", name);
        let found = only_named(self.visible(cx, namespace.as_deref()).await?, name)?;
        let label = found.ok_or_else(|| no_persona(name))?;
        cx.enter_namespace(&label.entry.namespace).map(|()| label)
    }

    /// Those that the caller may use or change.
    async fn visible(&self, cx: &Context, namespace: Option<&str>) -> Result<Vec<Label>, Failure> {
        let mut all = self.store.labels(EntryKind::Persona, None).await.map_err(unavailable)?;
        let own = self.policies.usable_by(cx.caller());
        all.retain(|Label { entry, .. }| {
            let mut beside = own.iter().filter(|policy| policy.namespace == entry.namespace);
            namespace.is_none_or(|asked| asked == entry.namespace)
                && (beside.any(|policy| policy.check_persona(&entry.name).is_ok())
                    || cx.caller().administers(&entry.namespace))
        });
        Ok(all)
    }
}

pub(super) fn no_persona(name: &str) -> Failure {
    let message = format!("there is no proxy persona \"{name:.120}\". Ask an admin to add it.");
    Failure::new(Code::NotFound, message)
}
