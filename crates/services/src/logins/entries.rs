//! Where saved states lie in the store, whose they are, and why one does not open.

use cloche_policy::identity::Visibility;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use cloche_store::Error;
use cloche_store::vault::{EntryKey, EntryKind, Label};
use jiff::Timestamp;

use crate::unavailable;

const MAX_NAME_BYTES: usize = 120;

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

pub(super) fn shared_entry(kind: EntryKind, namespace: &str, name: &str) -> EntryKey {
    EntryKey { kind, namespace: namespace.to_owned(), session: None, name: name.to_owned() }
}

pub(super) fn own_entry(kind: EntryKind, session: &Session, name: &str) -> EntryKey {
    // As the store keeps it, so that entries can be compared.
    let made = Timestamp::from_millisecond(session.created_at.as_millisecond());
    let owner = Some((session.id.clone(), made.unwrap_or(session.created_at)));
    EntryKey { session: owner, ..shared_entry(kind, &session.namespace, name) }
}

/// With none, it is shared.
pub(super) fn owner_of(label: &Label) -> Option<&str> {
    label.about["owner"].as_str()
}

/// One that has an owner goes by the policy that it was saved under.
pub(super) fn may_load(visible: &Visibility, label: &Label) -> bool {
    let (policy, owner) = (label.about["policy"].as_str().unwrap_or_default(), owner_of(label));
    owner.is_none_or(|owner| owner == visible.caller)
        || visible.sees(&label.entry.namespace, policy, owner)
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
    labels.retain(|label| label.entry.name == name);
    only_namespace(labels.iter().map(|label| &label.entry.namespace))?;
    Ok(labels.pop())
}

pub(super) fn called(entry: &EntryKey) -> String {
    match entry.kind {
        EntryKind::Profile => format!("profile {:?}", entry.name),
        EntryKind::Persona => format!("proxy persona {:?}", entry.name),
        EntryKind::State => format!("saved state {:?}", entry.name),
        EntryKind::Start => "the session's saved state".to_owned(),
        EntryKind::Totp => "the session's TOTP secret".to_owned(),
    }
}

pub(super) fn unusable(entry: &EntryKey, cause: &str) -> Failure {
    Failure::invalid(format!("{} {cause}. It is left as it is.", called(entry)))
}

pub(super) fn corrupt(entry: &EntryKey) -> Failure {
    unusable(entry, "is corrupt: its stored bytes were changed or damaged. Save it again")
}

pub(super) fn unreadable(entry: &EntryKey, cause: Error) -> Failure {
    match cause {
        Error::UnknownKey => unusable(
            entry,
            "is encrypted with a key that this gateway does not have. List that key after the \
             current one, or save it again",
        ),
        Error::Unsealed => corrupt(entry),
        cause => unavailable(cause),
    }
}

pub(super) fn missing(entry: &EntryKey) -> Failure {
    Failure::new(Code::NotFound, format!("there is no {}. Save it first.", called(entry)))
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
