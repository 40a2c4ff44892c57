//! From a Secret's bytes to what is typed.

use cloche_policy::secrets::SecretRule;
use cloche_protocol::{Code, Failure};
use secrecy::SecretString;

/// `echo`, editors and YAML blocks add line ends  that are no part of it.
pub(crate) fn as_text(rule: &SecretRule, value: &[u8]) -> Result<SecretString, Failure> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(value);
    match text.trim_end_matches(['\r', '\n']) {
        text if is_garbled || text.is_empty() => Err(Failure::new(
            Code::Unavailable,
            format!("secret {:?} is empty, or is not UTF-8 text. Ask its owner.", rule.name),
        )),
        text => Ok(text.into()),
    }
}
