//! The text of a token file.
//!
//! ```text
//! TOKEN name=ci role=agent namespaces=shop policies=checkout
//! TOKEN
//! ```

use std::collections::HashMap;

use cloche_policy::identity::{Identity, Reach, Role};

use super::roles::{Fields, field};
use super::{Fingerprint, fingerprint, signed_in};

pub(super) const MAX_BYTES: usize = 1024 * 1024;
const MAX_NAME_BYTES: usize = 64;

pub(super) type Holders = HashMap<Fingerprint, Identity>;

/// No error quotes the file.
pub(super) fn parse(bytes: &[u8]) -> Result<Holders, String> {
    if bytes.len() > MAX_BYTES {
        return Err("it is larger than 1 MiB".into());
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err("it is not UTF-8 text. Save it as UTF-8".into());
    }
    let text = text.replace("\r\n", "\n");
    let mut holders = Holders::new();
    for (number, line) in (1..).zip(text.split(['\r', '\n'])) {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let Some(token) = words.next() else { continue };
        let holder = check(token).and_then(|()| holder(number, words.collect()));
        let holder = holder.map_err(|problem| format!("line {number}: {problem}"))?;
        let earlier = holders.entry(fingerprint(token)).or_insert_with(|| holder.clone());
        let both_unnamed = is_unnamed(earlier) && is_unnamed(&holder);
        if *earlier != holder && !both_unnamed {
            return Err(format!("line {number}: an earlier line has the same token. Keep one"));
        }
    }
    if holders.is_empty() {
        return Err("it holds no token. Write one on each line".into());
    }
    Ok(holders)
}

pub(super) fn check(token: &str) -> Result<(), String> {
    // An empty variable must not quietly mean that anyone may call.
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err("a token is empty, or holds a space or a letter outside ASCII. Make one \
                    with: openssl rand -hex 32"
            .into());
    }
    // The rest of a line that was wrapped must not become a token that anyone can guess.
    match field(token) {
        Some(_) => Err("the token must come first, and its fields on the same line".into()),
        None => Ok(()),
    }
}

fn is_unnamed(holder: &Identity) -> bool {
    holder.name.starts_with("token:#")
}

fn holder(line: usize, words: Vec<&str>) -> Result<Identity, String> {
    if words.is_empty() {
        let reach = vec![Reach { role: Role::Agent, namespace: None, policy: None }];
        return Ok(signed_in(format!("token:#{line}"), reach));
    }
    let fields = Fields::read(words)?;
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || b"._@-".contains(&byte);
    let fits = |name: &&str| (1..=MAX_NAME_BYTES).contains(&name.len());
    let name = fields.name().filter(fits).filter(|name| name.bytes().all(is_letter));
    let name = name.ok_or("it needs name=, with up to 64 letters, digits and . _ @ -")?;
    Ok(signed_in(format!("token:{}", name.to_ascii_lowercase()), fields.reach()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let clean = parse(b"one name=ci role=agent namespaces=a,b policies=shop\ntwo\n").unwrap();
        let ci = &clean[&fingerprint("one")];
        assert_eq!((ci.name.as_str(), ci.role_in("b", "shop")), ("token:ci", Some(Role::Agent)));
        assert_eq!((ci.role_in("c", "shop"), ci.role_in("a", "docs")), (None, None));
        assert_eq!(clean[&fingerprint("two")].role_in("c", "docs"), Some(Role::Agent));
        for saved in [
            "\u{feff}one name=ci role=agent namespaces=a,b policies=shop\r\ntwo",
            " one\tROLE=Agent Name=CI\u{a0}policy=Shop namespace=a,b # ours\rtwo \r\r#three",
        ] {
            assert_eq!(parse(saved.as_bytes()).unwrap(), clean, "{saved:?}");
        }
    }

    #[test]
    fn a_slip_is_an_error_with_its_line_and_never_a_wider_reach() {
        for (line, says) in [
            ("s3cret name=a", "needs role="),
            ("s3cret role=admin", "needs name="),
            ("s3cret name=a role=root", "needs role="),
            ("s3cret name=a role=agent namespaces=", "Leave it out"),
            ("s3cret name=a role=agent policies=*", "Leave it out"),
            ("s3cret name=a role=agent namespaces=a, b", "no space"),
            ("s3cret name=a role=agent namespcaes=a", "none of"),
            ("s3cret name=a role=agent role=admin", "twice"),
            ("other s3cret", "none of"),
            ("namespaces=a", "must come first"),
            ("first name=a role=admin", "same token"),
        ] {
            let error = parse(format!("first\n{line}").as_bytes()).unwrap_err();
            assert!(error.starts_with("line 2: ") && error.contains(says), "{line}: {error}");
            assert!(!error.contains("s3cret"), "{error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn whatever_follows_a_confined_token_cannot_widen_it(
            rest in "( |\t|\n|,|=|#|\\*|b|role=admin|namespaces=|policies=|name=|s3cret){0,8}",
        ) {
            match parse(format!("s3cret name=ci role=agent namespaces=a {rest}").as_bytes()) {
                Ok(holders) => {
                    let reach = &holders[&fingerprint("s3cret")].reach;
                    prop_assert!(reach.iter().all(|it| it.role == Role::Agent));
                    prop_assert!(reach.iter().all(|it| it.namespace.as_deref() == Some("a")));
                }
                Err(error) => prop_assert!(error.starts_with("line ") && !error.contains("s3cret")),
            }
        }
    }
}
