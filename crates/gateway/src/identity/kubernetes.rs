//! ServiceAccount tokens. TokenReview says who holds one, and SubjectAccessReview which verbs they
//! have on `browserpolicies`.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::time::Duration;

use cloche_policy::identity::{Identity, Reach, Role};
use futures::{StreamExt, TryStreamExt, stream};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use k8s_openapi::api::authentication::v1::{TokenReview, TokenReviewSpec, UserInfo};
use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec,
};
use kube::{Api, Client};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::recent::Answers;
use super::{Fingerprint, Refusal, fingerprint, signed_in};

const VERBS: [(Role, &str); 3] =
    [(Role::Admin, "administer"), (Role::Operator, "operate"), (Role::Agent, "use")];
const USER_LIFETIME: Duration = Duration::from_secs(10);
/// Longer, since finding a reach takes up to three questions for each policy.
const REACH_LIFETIME: Duration = Duration::from_secs(30);
const DEADLINE: Duration = Duration::from_secs(20);
const QUESTIONS_AT_ONCE: usize = 8;
/// For tokens that have never passed, from all peers together.
const STRANGERS: Quota = Quota::per_second(NonZeroU32::new(10).expect("not zero"))
    .allow_burst(NonZeroU32::new(50).expect("not zero"));

/// The namespace and name of every policy.
pub(super) type PolicyNames = BTreeSet<(String, String)>;

pub struct ServiceAccounts {
    client: Client,
    audience: String,
    strangers: DefaultDirectRateLimiter,
    users: Answers<Fingerprint, Option<UserInfo>>,
    reaches: Answers<Fingerprint, Vec<Reach>>,
}

impl ServiceAccounts {
    /// Accepts only tokens that are made out to `audience`.
    pub fn new(client: Client, audience: String) -> Self {
        Self {
            client,
            audience,
            strangers: RateLimiter::direct(STRANGERS),
            users: Answers::new(USER_LIFETIME),
            reaches: Answers::new(REACH_LIFETIME),
        }
    }

    /// Whether a token with these unchecked claims is worth a question to the API server.
    pub(super) fn is_addressed(&self, claims: &Value) -> bool {
        let audiences = claims["aud"].as_array().map(Vec::as_slice);
        let audiences = audiences.unwrap_or(std::slice::from_ref(&claims["aud"]));
        audiences.iter().any(|audience| *audience == *self.audience)
    }

    pub(super) async fn identify(
        &self,
        token: &str,
        has_passed: bool,
        policies: &PolicyNames,
    ) -> Result<Identity, Refusal> {
        let identifying = async {
            let user = self.users.get(fingerprint(token), self.review(token, has_passed)).await?;
            let user = user.ok_or(Refusal::Wrong("the cluster does not accept this token"))?;
            // `extra` differs for each token, so with it one account could ask without end.
            let key = json!([user.username, user.uid, user.groups, policies]).to_string();
            let reach = self.reaches.get(fingerprint(&key), self.reach(&user, policies)).await?;
            Ok(signed_in(format!("kubernetes:{}", user.username.unwrap_or_default()), reach))
        };
        timeout(DEADLINE, identifying).await.map_err(unanswered)?
    }

    async fn review(&self, token: &str, has_passed: bool) -> Result<Option<UserInfo>, Refusal> {
        if !has_passed && self.strangers.check().is_err() {
            return Err(Refusal::Guessing(Duration::from_secs(1)));
        }
        let audiences = Some(vec![self.audience.clone()]);
        let spec = TokenReviewSpec { audiences, token: Some(token.to_owned()) };
        let review = TokenReview { spec, ..TokenReview::default() };
        let api = Api::<TokenReview>::all(self.client.clone());
        let review = api.create(&Default::default(), &review).await.map_err(unanswered)?;
        let status = review.status.unwrap_or_default();
        // An authenticator that knows nothing of audiences says yes, and names none of ours.
        let is_ours = status.audiences.unwrap_or_default().contains(&self.audience);
        Ok(status.user.filter(|_| status.authenticated == Some(true) && is_ours))
    }

    /// Asks from the widest scope to the narrowest, and only about roles that are not held yet.
    async fn reach(&self, user: &UserInfo, policies: &PolicyNames) -> Result<Vec<Reach>, Refusal> {
        let each = |named: bool| -> BTreeSet<_> {
            let scope = |(namespace, name): &(String, String)| {
                (Some(namespace.clone()), named.then(|| name.clone()))
            };
            policies.iter().map(scope).collect()
        };
        let mut found = Identity::default();
        for scopes in [BTreeSet::from([(None, None)]), each(false), each(true)] {
            let questions = scopes.into_iter().map(|(namespace, policy)| {
                let held = found.role_in(namespace.as_deref().unwrap_or_default(), "");
                self.role_above(held, user, namespace, policy)
            });
            let answers = stream::iter(Vec::from_iter(questions)).buffered(QUESTIONS_AT_ONCE);
            let answers: Vec<_> = answers.try_collect().await?;
            found.reach.extend(answers.into_iter().flatten());
        }
        Ok(found.reach)
    }

    async fn role_above(
        &self,
        held: Option<Role>,
        user: &UserInfo,
        namespace: Option<String>,
        policy: Option<String>,
    ) -> Result<Option<Reach>, Refusal> {
        let api = Api::<SubjectAccessReview>::all(self.client.clone());
        for (role, verb) in VERBS {
            if Some(role) <= held {
                break;
            }
            let spec = SubjectAccessReviewSpec {
                user: user.username.clone(),
                uid: user.uid.clone(),
                groups: user.groups.clone(),
                extra: user.extra.clone(),
                resource_attributes: Some(ResourceAttributes {
                    group: Some("cloche.dev".into()),
                    resource: Some("browserpolicies".into()),
                    verb: Some(verb.into()),
                    namespace: namespace.clone(),
                    name: policy.clone(),
                    ..ResourceAttributes::default()
                }),
                non_resource_attributes: None,
            };
            let review = SubjectAccessReview { spec, ..SubjectAccessReview::default() };
            let review = api.create(&Default::default(), &review).await.map_err(unanswered)?;
            if review.status.is_some_and(|status| status.allowed) {
                return Ok(Some(Reach { role, namespace, policy }));
            }
        }
        Ok(None)
    }
}

fn unanswered(cause: impl std::fmt::Display) -> Refusal {
    tracing::warn!(%cause, "cannot create a TokenReview or a SubjectAccessReview");
    Refusal::Unavailable("the Kubernetes API server")
}
