//! From a Secret's bytes to what is typed.

use cloche_policy::secrets::SecretRule;
use cloche_protocol::{Code, Failure};
use secrecy::SecretString;

/// `echo`, editors and YAML blocks add line ends and byte order marks that are no part of it.
pub(crate) fn as_text(rule: &SecretRule, value: &[u8]) -> Result<SecretString, Failure> {
    let text = str::from_utf8(value).unwrap_or_default();
    match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
        "" => Err(Failure::new(
            Code::Unavailable,
            format!("secret {:?} is empty, or is not UTF-8 text. Ask its owner.", rule.name),
        )),
        text => Ok(text.into()),
    }
}
