//! Sign-ins, and the single sign-on hops that follow from them.
//!
//! ```text
//! a credential is typed --a request carries it--> under way --an assertion goes on--> a peer
//! ```

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use cloche_policy::{HostPattern, Site, Target};
use cloche_protocol::AllowedBy;
use percent_encoding::percent_decode_str;

use crate::{Request, push_bounded};

/// Time for a second factor and a consent page.
const SIGNING_IN: Duration = Duration::from_secs(300);
const MAX_TYPED: usize = 20;
const MAX_ADDRESSES: usize = 20;
/// The fields in which OAuth, OpenID Connect, SAML, CAS and WS-Federation hand a login on.
const ASSERTIONS: [&str; 9] = [
    "code",
    "id_token",
    "access_token",
    "token",
    "jwt",
    "ticket",
    "SAMLResponse",
    "SAMLart",
    "wresult",
];
const BESIDE_ASSERTIONS: [&str; 11] = [
    "state",
    "iss",
    "session_state",
    "scope",
    "token_type",
    "expires_in",
    "client_info",
    "user",
    "RelayState",
    "wa",
    "wctx",
];
/// The starts of the fields of an OAuth token request, with those that common libraries add.
const IN_TOKEN_REQUESTS: [&str; 13] = [
    "grant_type",
    "code",
    "refresh_token",
    "redirect_uri",
    "client",
    "scope",
    "state",
    "resource",
    "audience",
    "claims",
    "organization",
    "x-client-",
    "x-ms-",
];

/// A password or a code that has been typed.
pub struct Credential {
    pub site: Site,
    pub value: String,
    pub kind: CredentialKind,
    /// For a secret of the policy, the hosts that it is for.
    pub hosts: Vec<HostPattern>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CredentialKind {
    /// A secret in an ordinary field. It could be sent in any form, so it is no sign of a sign-in.
    UserName,
    Password,
    Code,
}

#[derive(Default)]
pub(crate) struct SignIns {
    /// Each with whether its site had no login before.
    typed: VecDeque<(Credential, bool)>,
    /// The sites that a credential has been sent to.
    tried: HashSet<Site>,
    /// Those of them where it was the policy's own, and all that their sign-ins passed through.
    by_secret: HashSet<Site>,
    under_way: Option<UnderWay>,
    /// The latest pages that were asked for, decoded.
    addresses: VecDeque<String>,
    /// An approved callback that may have lapsed. The next one there passes.
    lapsed: Option<String>,
}

struct UnderWay {
    sites: Vec<Site>,
    until: Instant,
    sent: Vec<CredentialKind>,
    /// Whether the pages move on from a write of the sign-in, and not from a choice of the agent's.
    is_moving: bool,
    /// An open redirect can echo these, so what they hold is no assertion.
    earlier_addresses: VecDeque<String>,
}

impl SignIns {
    pub fn note_typed(&mut self, credential: Credential, has_login: bool) {
        let is_first =
            |(own, is_first): &(Credential, bool)| *is_first && own.site == credential.site;
        let is_first =
            !credential.hosts.is_empty() && (!has_login || self.typed.iter().any(is_first));
        push_bounded(&mut self.typed, (credential, is_first), MAX_TYPED);
    }

    /// The agent has given a page input, or opened an address.
    pub fn note_choice(&mut self, leaves: bool) {
        self.under_way.take_if(|_| leaves);
        self.under_way.iter_mut().for_each(|it| it.is_moving = false);
    }

    pub fn note_page_request(&mut self, request: &Request) {
        let decode = |text: String| percent_decode_str(&text).decode_utf8_lossy().into_owned();
        push_bounded(
            &mut self.addresses,
            decode(decode(decode(request.url.to_string()))),
            MAX_ADDRESSES,
        );
    }

    fn under_way(&self, now: Instant) -> Option<&UnderWay> {
        self.under_way.as_ref().filter(|it| now < it.until)
    }

    /// Whether it is a session's first sign-in at a site with the policy's secret, or a step of that.
    pub fn is_first(&self, request: &Request, now: Instant) -> bool {
        let Ok(Target { host, .. }) = Target::of_url(&request.url) else { return false };
        self.typed.iter().any(|(Credential { site, value, kind, hosts }, is_first)| {
            let is_next_step = self.under_way(now).is_some_and(|it| {
                it.sites.contains(site)
                    && self.by_secret.contains(site)
                    && it.sent.iter().all(|sent| *sent != *kind && *sent != CredentialKind::Code)
            });
            let is_for_it = *site == Site::of(&host) || hosts.iter().any(|it| it.matches(&host));
            !hosts.is_empty()
                && is_for_it
                && *kind != CredentialKind::UserName
                && request.content.carries(value)
                && (*is_first && !self.tried.contains(site) || is_next_step)
        })
    }

    /// Whether it only hands on a login that the policy's secret has made. `sender` is the site of a
    /// page that has had no input.
    pub fn is_hop(&self, request: &Request, sender: Option<&Site>) -> bool {
        let by_secret = |site: Option<&Site>| site.is_some_and(|it| self.by_secret.contains(it));
        is_token_exchange(request) && by_secret(request.site().as_ref())
            || is_callback(request) && by_secret(sender)
    }

    pub fn repeats_lapsed(&self, request: &Request) -> bool {
        is_callback(request) && self.lapsed == Some(request.endpoint())
    }

    pub fn note_lapsed(&mut self, request: &Request) {
        self.lapsed = Some(request.endpoint());
    }

    /// The sites of the sign-in that this request carries on to another.
    pub fn carried_on(&self, request: &Request, sender: Option<&Site>, now: Instant) -> &[Site] {
        let Some(under_way) = self.under_way(now).filter(|it| it.is_moving) else { return &[] };
        let is_new = |(name, value): (&str, &str)| {
            !under_way
                .earlier_addresses
                .iter()
                .any(|address| address.contains(&format!("{name}={value}")))
        };
        match sender.is_some_and(|it| under_way.sites.contains(it))
            && assertion(request).is_some_and(is_new)
        {
            true => &under_way.sites,
            false => &[],
        }
    }

    pub fn add_peer(&mut self, site: Site) {
        if let Some(UnderWay { sites, .. }) = &mut self.under_way {
            if sites.iter().any(|it| self.by_secret.contains(it)) {
                self.by_secret.insert(site.clone());
            }
            sites.extend(Some(site).filter(|it| !sites.contains(it)));
        }
    }

    /// A write is leaving. Gives the site whose credential it carries.
    pub fn note_write(&mut self, request: &Request, by: AllowedBy, now: Instant) -> Option<Site> {
        self.lapsed
            .take_if(|endpoint| by != AllowedBy::Approval && *endpoint == request.endpoint());
        let to = request.site()?;
        let (carried, rest): (VecDeque<_>, _) = self.typed.drain(..).partition(|(it, _)| {
            it.kind != CredentialKind::UserName && request.content.carries(&it.value)
        });
        self.typed = rest;
        let from = carried.front().map(|(credential, _)| credential.site.clone());
        if let Some(site) = &from {
            self.tried.insert(site.clone());
            self.by_secret.extend((by == AllowedBy::SignIn).then(|| site.clone()));
            if !self.under_way(now).is_some_and(|it| it.sites.contains(site)) {
                self.under_way = Some(UnderWay {
                    sites: vec![site.clone()],
                    until: now + SIGNING_IN,
                    sent: Vec::new(),
                    is_moving: true,
                    earlier_addresses: self.addresses.clone(),
                });
            }
        }
        if let Some(under_way) =
            self.under_way.as_mut().filter(|it| from.is_some() || it.sites.contains(&to))
        {
            under_way.is_moving = true;
            under_way.sent.extend(carried.iter().map(|(credential, _)| credential.kind));
        }
        from
    }
}

/// The field that hands a login on, and its value.
pub(crate) fn assertion(request: &Request) -> Option<(&'static str, &str)> {
    let mut fields =
        ASSERTIONS.iter().filter_map(|name| Some((*name, request.content.value_of(name)?)));
    fields.next().filter(|_| request.is_document() || request.resource.is_empty())
}

/// A form that holds an assertion, and nothing else.
pub(crate) fn is_callback(request: &Request) -> bool {
    let is_usual = |name| ASSERTIONS.contains(&name) || BESIDE_ASSERTIONS.contains(&name);
    request.method == "POST"
        && assertion(request).is_some()
        && request.content.body_names().all(is_usual)
}

/// An OAuth request for tokens, and nothing else.
pub(crate) fn is_token_exchange(request: &Request) -> bool {
    let is_usual = |name: &str| IN_TOKEN_REQUESTS.iter().any(|start| name.starts_with(start));
    request.method == "POST"
        && matches!(
            request.content.value_of("grant_type"),
            Some("authorization_code" | "refresh_token")
        )
        && request.content.body_names().all(is_usual)
}
