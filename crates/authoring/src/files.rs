//! Policy files on this machine, with the Secrets and ConfigMaps that they hold.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use cloche_api::{PolicyFile, Values};
use cloche_policy::Policy;
use cloche_policy::blocklist::BlocklistSource;

/// One byte more than a policy file may hold, so that the reader can refuse it.
const MAX_READ_BYTES: u64 = 1024 * 1024 + 1;

#[derive(Default)]
pub struct Files {
    pub policies: Vec<Policy>,
    pub secrets: Values,
    pub config_maps: Values,
    /// The policies that set `spec.pod`.
    pub with_pod: Vec<String>,
    /// Where each policy came from.
    origins: Vec<String>,
}

impl Files {
    pub fn parse(path: &Path) -> anyhow::Result<PolicyFile> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MAX_READ_BYTES).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        Ok(cloche_api::read_policy_file(&name, &bytes)?)
    }

    pub fn add_file(&mut self, path: &Path, file: PolicyFile) -> anyhow::Result<()> {
        let origin = path.display().to_string();
        let twice = |kind, name| anyhow!("{kind} {name:?} of {origin} is in an earlier file too");
        self.secrets.merge(file.secrets).map_err(|name| twice("Secret", name))?;
        self.config_maps.merge(file.config_maps).map_err(|name| twice("ConfigMap", name))?;
        for document in file.policies {
            let mut policy = document.policy();
            for source in &mut policy.egress.deny_from {
                if let BlocklistSource::File(list) = source {
                    *list = path.with_file_name(&list).display().to_string();
                }
            }
            self.with_pod.extend(document.spec.pod.map(|_| policy.name.clone()));
            self.add(policy, &origin)?;
        }
        Ok(())
    }

    pub fn add(&mut self, policy: Policy, origin: &str) -> anyhow::Result<()> {
        let is_duplicate = |it: &Policy| it.name == policy.name && it.namespace == policy.namespace;
        if let Some(duplicate) = self.policies.iter().position(is_duplicate) {
            let (name, first) = (&policy.name, &self.origins[duplicate]);
            bail!("policy {name:?} comes from both {first} and {origin}. Keep one");
        }
        self.policies.push(policy);
        self.origins.push(origin.to_owned());
        Ok(())
    }

    /// A sentence for each of the policy's secrets that no file holds.
    pub fn missing_secrets(&self, policy: &Policy) -> Vec<String> {
        let Policy { name, namespace, secrets, .. } = policy;
        let missing =
            secrets.iter().filter(|it| self.secrets.get(namespace, &it.secret_key_ref).is_none());
        let sentences = missing.map(|rule| {
            format!(
                "secret {:?} of policy {name:?} needs the key {:?} of a Secret {:?} in the \
                 namespace {namespace:?}",
                rule.name, rule.secret_key_ref.key, rule.secret_key_ref.name
            )
        });
        let certificates =
            policy.egress.allow.iter().filter_map(|rule| rule.client_certificate.as_ref());
        let missing =
            certificates.filter(|it| self.secrets.client_certificate(namespace, it).is_none());
        let of_certificates = missing.map(|secret| {
            format!(
                "clientCertificate of policy {name:?} needs the keys tls.crt and tls.key of a Secret \
                 {secret:?} in the namespace {namespace:?}"
            )
        });
        sentences.chain(of_certificates).collect()
    }
}
