//! The flags that say who may call the gateway.

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use cloche_gateway::{
    Access, Authentication, CloudflareAccess, Oidc, OidcSettings, RoleRule, ServiceAccounts,
    Tokens, TunnelState,
};
use cloche_policy::{Host, Span, Target};
use url::Url;

const RATE_LIMIT: u32 = 3000;
const SET_UP_AUTHENTICATION: &str = "Set CLOCHE_TOKEN or --token-file (make a token with: openssl \
                                     rand -hex 32), --kubernetes-audience or --oidc-issuer";

#[derive(clap::Args)]
pub struct AccessArgs {
    /// An admin's bearer token. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Bearer tokens, one a line: TOKEN name=NAME role=ROLE [namespaces=A,B] [policies=X,Y]
    #[arg(long, env = "CLOCHE_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Accept ServiceAccount tokens that are made out to this audience, with roles from RBAC
    #[arg(long, env = "CLOCHE_KUBERNETES_AUDIENCE", value_name = "AUDIENCE")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    kubernetes_audience: Option<String>,
    #[command(flatten)]
    oidc: OidcArgs,
    #[command(flatten)]
    cloudflare: CloudflareArgs,
    /// Requests a minute for each identity, or 0 for no limit [default: 3000 with authentication]
    #[arg(long, env = "CLOCHE_RATE_LIMIT", value_name = "COUNT")]
    rate_limit: Option<u32>,
    /// How long a schedule runs after its author last saved it, unless the author has a token, whose
    /// revocation stops it at once
    #[arg(long, env = "CLOCHE_SCHEDULE_RENEWAL", value_name = "SPAN", default_value = "720h")]
    schedule_renewal: Span,
    /// Refuse calls that have no X-Operator-Id header
    #[arg(long, env = "CLOCHE_REQUIRE_OPERATOR_ID", value_parser = BoolishValueParser::new())]
    require_operator_id: bool,
    /// A name by which callers reach the gateway, besides localhost and IP addresses. Repeatable
    #[arg(long, env = "CLOCHE_ALLOWED_HOST", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = host_name)]
    allowed_host: Vec<Host>,
    /// A web origin whose pages may call the gateway. Repeatable
    #[arg(long, env = "CLOCHE_ALLOWED_ORIGIN", value_name = "URL", value_delimiter = ',')]
    allowed_origin: Vec<Url>,
    /// The gateway's address for its callers, used in the links that it gives out
    #[arg(long, env = "CLOCHE_PUBLIC_URL", value_name = "URL")]
    #[arg(value_parser = cloche_policy::web_url)]
    public_url: Option<Url>,
    /// The file in which `cloche tunnel` keeps its state, for /remote-access
    #[arg(long, env = "CLOCHE_TUNNEL_STATUS_FILE", value_name = "FILE")]
    tunnel_status_file: Option<PathBuf>,
}

#[derive(clap::Args)]
struct CloudflareArgs {
    /// Accept the signed header of this Cloudflare Access team: https://TEAM.cloudflareaccess.com
    #[arg(long, env = "CLOCHE_CLOUDFLARE_ACCESS_ISSUER", value_name = "URL")]
    #[arg(requires_all = ["cloudflare_access_audience", "cloudflare_access_role"])]
    cloudflare_access_issuer: Option<String>,
    /// The AUD tag of the Access application. Repeatable
    #[arg(long, env = "CLOCHE_CLOUDFLARE_ACCESS_AUDIENCE", value_name = "TAG")]
    #[arg(value_delimiter = ',', requires = "cloudflare_access_issuer")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    cloudflare_access_audience: Vec<String>,
    /// Who has a role, written as for --oidc-role. Repeatable
    #[arg(long, env = "CLOCHE_CLOUDFLARE_ACCESS_ROLE", value_name = "RULE")]
    #[arg(value_delimiter = ';', requires = "cloudflare_access_issuer")]
    cloudflare_access_role: Vec<RoleRule>,
}

#[derive(clap::Args)]
struct OidcArgs {
    /// Accept the tokens of this OpenID Connect provider
    #[arg(long, env = "CLOCHE_OIDC_ISSUER", value_name = "URL", requires = "oidc_role")]
    oidc_issuer: Option<String>,
    /// Whom its tokens must be made out to. Repeatable [default: --public-url, and its /mcp]
    #[arg(long, env = "CLOCHE_OIDC_AUDIENCE", value_name = "AUDIENCE", value_delimiter = ',')]
    #[arg(requires = "oidc_issuer", value_parser = NonEmptyStringValueParser::new())]
    oidc_audience: Vec<String>,
    /// Who has a role: CLAIM=VALUE role=ROLE [namespaces=A,B] [policies=X,Y]. Repeatable
    #[arg(long, env = "CLOCHE_OIDC_ROLE", value_name = "RULE", value_delimiter = ';')]
    #[arg(requires = "oidc_issuer")]
    oidc_role: Vec<RoleRule>,
    /// A scope that MCP clients and the dashboard should ask for. Repeatable
    #[arg(long, env = "CLOCHE_OIDC_SCOPE", value_name = "SCOPE", value_delimiter = ',')]
    #[arg(requires = "oidc_issuer")]
    oidc_scope: Vec<String>,
    /// The dashboard's client at the provider, whose redirect URI ends in /ui/auth/callback
    #[arg(long, env = "CLOCHE_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// That client's secret, if it has one. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_OIDC_CLIENT_SECRET", value_name = "SECRET")]
    #[arg(hide_env_values = true, requires = "oidc_client_id")]
    oidc_client_secret: Option<String>,
    /// PEM authorities that the provider is checked against, besides the system's
    #[arg(long, env = "CLOCHE_OIDC_CA_FILE", value_name = "FILE", requires = "oidc_issuer")]
    oidc_ca_file: Option<PathBuf>,
}

/// A port may come along, as it does in a Host header. The name counts on every port.
fn host_name(text: &str) -> Result<Host, cloche_policy::Invalid> {
    text.trim().parse().map(|target: Target| target.host).or_else(|_| text.trim().parse())
}

impl AccessArgs {
    /// Under `production`, refuses to go without authentication or rate limits.
    pub async fn access(self, listen: SocketAddr, production: bool) -> anyhow::Result<Access> {
        let authentication = Authentication {
            tokens: Tokens::load(self.token.as_deref(), self.token_file).await?,
            service_accounts: service_accounts(self.kubernetes_audience).await?,
            oidc: self.oidc.provider(self.public_url.as_ref())?,
            cloudflare: self.cloudflare.verifier()?,
            operator: None,
        };
        let is_on = authentication.is_on();
        let rate_limit = self.rate_limit.or(is_on.then_some(RATE_LIMIT)).and_then(NonZeroU32::new);
        ensure!(is_on || !production, "--production needs authentication. {SET_UP_AUTHENTICATION}");
        ensure!(
            rate_limit.is_some() || !production,
            "--production needs rate limits. Set --rate-limit above 0"
        );
        ensure!(
            is_on || listen.ip().is_loopback(),
            "{listen} can be reached from other machines, and there is no authentication. \
             {SET_UP_AUTHENTICATION}, or listen on 127.0.0.1"
        );
        ensure!(
            is_on || self.tunnel_status_file.is_none(),
            "a tunnel lets other machines in, and there is no authentication. \
             {SET_UP_AUTHENTICATION}"
        );
        if !is_on && self.public_url.is_some() {
            tracing::warn!(
                "there is no authentication, so a proxy for --public-url that runs as this user lets \
                 everyone drive browsers"
            );
        }
        if authentication.lacks_an_approver().await {
            tracing::warn!(
                "nobody can approve a held write: its requester cannot, and no other name has the \
                 operator role. Add a line to --token-file: TOKEN name=NAME role=operator"
            );
        }
        Ok(Access {
            authentication,
            rate_limit,
            schedule_renewal: self.schedule_renewal.duration(),
            require_operator_id: self.require_operator_id,
            hosts: self.allowed_host.iter().map(Host::to_string).collect(),
            origins: self.allowed_origin,
            public_url: self.public_url,
            tunnel: self.tunnel_status_file.map(TunnelState::follow),
        })
    }
}

async fn service_accounts(audience: Option<String>) -> anyhow::Result<Option<ServiceAccounts>> {
    let Some(audience) = audience else { return Ok(None) };
    let client = kube::Client::try_default().await;
    let client = client.context("--kubernetes-audience needs a cluster. Set KUBECONFIG")?;
    Ok(Some(ServiceAccounts::new(client, audience)))
}

impl CloudflareArgs {
    fn verifier(self) -> anyhow::Result<Option<CloudflareAccess>> {
        let Some(issuer) = self.cloudflare_access_issuer else { return Ok(None) };
        let (audiences, rules) = (self.cloudflare_access_audience, self.cloudflare_access_role);
        Ok(Some(CloudflareAccess::new(&issuer, audiences, rules)?))
    }
}

impl OidcArgs {
    fn provider(self, public_url: Option<&Url>) -> anyhow::Result<Option<Oidc>> {
        let Some(issuer) = self.oidc_issuer else { return Ok(None) };
        let mut audiences = self.oidc_audience;
        if audiences.is_empty() {
            // The Host header will not do: the caller chooses it.
            let url = public_url.context(
                "--oidc-issuer needs --public-url or --oidc-audience, to tell tokens for this \
                 gateway from tokens for other services",
            )?;
            let base = url.as_str().trim_end_matches('/');
            audiences = ["", "/", "/mcp"].map(|path| format!("{base}{path}")).into();
        }
        let authorities = self.oidc_ca_file.as_deref().map(cloche_store::read_text).transpose();
        Ok(Some(Oidc::new(OidcSettings {
            authorities: authorities.context("cannot read --oidc-ca-file")?,
            issuer,
            audiences,
            rules: self.oidc_role,
            scopes: self.oidc_scope,
            client_id: self.oidc_client_id,
            client_secret: self.oidc_client_secret.map(|secret| secret.trim().to_owned()),
        })?))
    }
}
