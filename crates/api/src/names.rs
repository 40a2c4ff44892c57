//! The names that Kubernetes gives to objects and namespaces.

/// A name becomes a label's value.
pub(crate) const MAX_NAME_BYTES: usize = 63;

pub(crate) fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part.trim_matches('-') == part
            && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    name.len() <= MAX_NAME_BYTES && name.split('.').all(is_part)
}

pub(crate) fn is_namespace(name: &str) -> bool {
    is_name(name) && !name.contains('.')
}
