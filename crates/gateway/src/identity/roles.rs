//! `role=agent namespaces=a,b policies=shop`, as token files and OIDC rules write it.

use std::collections::HashMap;

use cloche_policy::identity::{Reach, Role};

const MAX_REACH: usize = 1024;

/// The `key=value` words of one line. No error quotes them, since one may be a misplaced token.
pub(super) struct Fields<'a>(HashMap<&'static str, &'a str>);

/// The key of a word that is a field, and its value.
pub(super) fn field(word: &str) -> Option<(&'static str, &str)> {
    let (key, value) = word.split_once('=')?;
    let key = match key.to_ascii_lowercase().as_str() {
        "name" => "name",
        "role" => "role",
        "namespace" | "namespaces" => "namespaces",
        "policy" | "policies" => "policies",
        _ => return None,
    };
    Some((key, value))
}

impl<'a> Fields<'a> {
    pub fn read(words: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut fields = HashMap::new();
        for word in words {
            let (key, value) = field(word).ok_or(
                "a word is none of name=, role=, namespaces= and policies=. Put no space around = \
                 or a comma",
            )?;
            if fields.insert(key, value).is_some() {
                return Err(format!("{key}= is there twice. Keep one"));
            }
        }
        Ok(Self(fields))
    }

    pub fn name(&self) -> Option<&'a str> {
        self.0.get("name").copied()
    }

    pub fn reach(&self) -> Result<Vec<Reach>, String> {
        let role = match self.0.get("role").map(|role| role.to_ascii_lowercase()).as_deref() {
            Some("agent") => Role::Agent,
            Some("operator") => Role::Operator,
            Some("admin") => Role::Admin,
            _ => return Err("it needs role=agent, role=operator or role=admin".into()),
        };
        let (namespaces, policies) = (self.names("namespaces")?, self.names("policies")?);
        if namespaces.len() * policies.len() > MAX_REACH {
            return Err(format!("it names more than {MAX_REACH} policies. Name their namespaces"));
        }
        let pairs = namespaces.iter().flat_map(|it| policies.iter().map(move |other| (it, other)));
        let reach = pairs.map(|(namespace, policy)| Reach {
            role,
            namespace: namespace.clone(),
            policy: policy.clone(),
        });
        Ok(reach.collect())
    }

    /// A list that is left out means all. One that is empty is a mistake, and must not.
    fn names(&self, key: &str) -> Result<Vec<Option<String>>, String> {
        let Some(list) = self.0.get(key) else { return Ok(vec![None]) };
        let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || b".-".contains(&byte);
        let read = |name: &str| match !name.is_empty() && name.bytes().all(is_letter) {
            true => Ok(Some(name.to_ascii_lowercase())),
            false => Err(format!("{key}= takes names joined by commas. Leave it out to mean all")),
        };
        list.split(',').map(read).collect()
    }
}
