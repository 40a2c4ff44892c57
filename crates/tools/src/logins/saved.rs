//! Saved states in the store: their names, their age, and why one does not open.

use cloche_policy::identity::Visibility;
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use cloche_store::Error;
use cloche_store::vault::{Label, Shelf, Slot};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::Tools;
use crate::audit::unavailable;

const MAX_NAME_BYTES: usize = 120;
/// Of profiles or personas in a namespace, or of one session's saved states.
const MAX_RECORDS: usize = 1000;
const MAX_SESSION_RECORDS: usize = 20;

pub(super) fn check_name(field: &str, name: &str) -> Result<(), Failure> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && name.len() <= MAX_NAME_BYTES && name.chars().all(allowed) {
        return Ok(());
    }
    Err(Failure::invalid(format!(
        "{field} is a name, and never a path. Use 1 to {MAX_NAME_BYTES} letters, digits, dots, \
         hyphens and underscores, with a letter or a digit first."
    )))
}

pub(super) fn shared_slot(shelf: Shelf, namespace: &str, name: &str) -> Slot {
    Slot { shelf, namespace: namespace.to_owned(), session: None, name: name.to_owned() }
}

pub(super) fn own_slot(shelf: Shelf, session: &Session, name: &str) -> Slot {
    // As the store keeps it, so that slots can be compared.
    let made = Timestamp::from_millisecond(session.created_at.as_millisecond());
    let owner = Some((session.id.clone(), made.unwrap_or(session.created_at)));
    Slot { session: owner, ..shared_slot(shelf, &session.namespace, name) }
}

/// With none, it is shared.
pub(super) fn owner_of(label: &Label) -> Option<&str> {
    label.about["owner"].as_str()
}

/// One that has an owner goes by the policy that it was saved under.
pub(super) fn may_load(visible: &Visibility, label: &Label) -> bool {
    let (policy, owner) = (label.about["policy"].as_str().unwrap_or_default(), owner_of(label));
    owner.is_none_or(|owner| owner == visible.caller)
        || visible.sees(&label.slot.namespace, policy, owner)
}

/// The one namespace that a name can mean.
pub(super) fn only_namespace<'a>(
    namespaces: impl Iterator<Item = &'a String>,
) -> Result<Option<&'a String>, Failure> {
    let namespaces = std::collections::BTreeSet::from_iter(namespaces);
    if namespaces.len() > 1 {
        let message = format!("this could mean several namespaces. Set namespace: {namespaces:?}.");
        return Err(Failure::invalid(message));
    }
    Ok(namespaces.first().copied())
}

/// The one among `labels` that a name can mean.
pub(super) fn only_named(mut labels: Vec<Label>, name: &str) -> Result<Option<Label>, Failure> {
    labels.retain(|label| label.slot.name == name);
    only_namespace(labels.iter().map(|label| &label.slot.namespace))?;
    Ok(labels.pop())
}

fn called(slot: &Slot) -> String {
    match slot.shelf {
        Shelf::Profile => format!("profile {:?}", slot.name),
        Shelf::Persona => format!("proxy persona {:?}", slot.name),
        Shelf::State => format!("saved state {:?}", slot.name),
        Shelf::Start => "the session's saved state".to_owned(),
        Shelf::Totp => "the session's TOTP secret".to_owned(),
    }
}

fn unusable(slot: &Slot, cause: &str) -> Failure {
    Failure::invalid(format!("{} {cause}. It is left as it is.", called(slot)))
}

pub(super) fn corrupt(slot: &Slot) -> Failure {
    unusable(slot, "is corrupt: its stored bytes were changed or damaged. Save it again")
}

pub(super) fn shut(slot: &Slot, cause: Error) -> Failure {
    match cause {
        Error::UnknownKey => unusable(
            slot,
            "is encrypted with a key that this gateway does not have. List that key after the \
             current one, or save it again",
        ),
        Error::Unsealed => corrupt(slot),
        cause => unavailable(cause),
    }
}

pub(super) fn missing(slot: &Slot) -> Failure {
    Failure::new(Code::NotFound, format!("there is no {}. Save it first.", called(slot)))
}

fn age_hours(label: &Label) -> f64 {
    Timestamp::now().duration_since(label.saved_at).as_secs_f64() / 3600.0
}

impl Tools {
    pub(super) async fn unseal(&self, slot: &Slot) -> Result<Option<(Label, Vec<u8>)>, Failure> {
        self.store.unseal(slot).await.map_err(|cause| shut(slot, cause))
    }

    /// A profile or a named state, if it may still be used.
    pub(super) async fn load(&self, slot: &Slot) -> Result<(Label, SavedState), Failure> {
        let (label, json) = self.unseal(slot).await?.ok_or_else(|| missing(slot))?;
        if age_hours(&label) > self.max_age_hours() {
            let cause = format!(
                "is stale: it was saved at {:.0}, and is past the maximum age (--auth-max-age). \
                 Log in and save it again",
                label.saved_at
            );
            return Err(unusable(slot, &cause));
        }
        Ok((label, SavedState::from_json(&json).map_err(|_| corrupt(slot))?))
    }

    /// As [`Self::load`]. Another's is missing, whatever state it is in.
    pub(super) async fn load_for(
        &self,
        slot: &Slot,
        visible: &Visibility,
    ) -> Result<SavedState, Failure> {
        if self.label(slot).await?.is_some_and(|label| !may_load(visible, &label)) {
            return Err(missing(slot));
        }
        let (label, state) = self.load(slot).await?;
        may_load(visible, &label).then_some(state).ok_or_else(|| missing(slot))
    }

    /// Of a record that no session owns.
    pub(super) async fn label(&self, slot: &Slot) -> Result<Option<Label>, Failure> {
        let all = self.store.labels(slot.shelf, None).await.map_err(unavailable)?;
        let is_it =
            |it: &Label| (&it.slot.namespace, &it.slot.name) == (&slot.namespace, &slot.name);
        Ok(all.into_iter().find(is_it))
    }

    /// So that no caller can fill the disk with new names.
    pub(super) async fn check_room(&self, slot: &Slot) -> Result<(), Failure> {
        let owner = slot.session.as_ref().map(|(id, _)| id.as_str());
        let most = if owner.is_some() { MAX_SESSION_RECORDS } else { MAX_RECORDS };
        let mut others = self.store.labels(slot.shelf, owner).await.map_err(unavailable)?;
        others.retain(|Label { slot: other, .. }| {
            (&other.namespace, &other.session) == (&slot.namespace, &slot.session)
        });
        if others.len() < most || others.iter().any(|other| other.slot.name == slot.name) {
            return Ok(());
        }
        let message = format!("there are {most} besides {}. Use a name again.", called(slot));
        Err(Failure::new(Code::LimitExceeded, message))
    }

    /// Auto Browser's account of a saved state.
    pub(super) fn state_json(&self, label: Option<&Label>) -> Value {
        let age = label.map(age_hours);
        json!({
            "exists": label.is_some(),
            "encrypted": label.is_some(),
            "last_modified": label.map(|it| it.saved_at),
            "age_hours": age.map(|hours| (hours * 1000.0).round() / 1000.0),
            "max_age_hours": self.max_age_hours(),
            "stale": age.is_some_and(|age| age > self.max_age_hours()),
            "size": label.map(|it| it.size),
            "encryption_enabled": true,
            "encryption_required": true,
        })
    }

    fn max_age_hours(&self) -> f64 {
        self.settings.upkeep.auth_max_age.as_secs_f64() / 3600.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_never_a_path() {
        for name in ["shop", "Shop_1.json", &"a".repeat(120)] {
            assert!(check_name("path", name).is_ok(), "{name}");
        }
        for name in ["", ".", "..", "../a", "/a", "a/b", "a\\b", "a b", "é", "*", &"a".repeat(121)]
        {
            assert!(check_name("path", name).is_err(), "{name}");
        }
    }
}
