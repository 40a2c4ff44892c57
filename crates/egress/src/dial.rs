//! Finding a name's addresses, and connecting to the ones that were checked.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::time::Duration;

use cloche_policy::{AllowedAddress, Host, Placement, Target};
use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use crate::CompanyProxy;
use crate::verdict::Denial;

const LOOKUP_DEADLINE: Duration = Duration::from_secs(15);
/// Where a company's proxy can resolve it instead. Such a network may drop the question.
const OPTIONAL_LOOKUP_DEADLINE: Duration = Duration::from_secs(2);
const DIAL_DEADLINE: Duration = Duration::from_secs(20);
/// How long one address is tried alone (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

pub(crate) type Resolver =
    Box<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

pub(crate) fn system_resolver(placement: Placement) -> Resolver {
    Box::new(move |name| {
        let lookup = tokio::task::spawn_blocking(move || {
            let hosts_file = std::fs::read_to_string("/etc/hosts").unwrap_or_default();
            let found = (query_for(&name, placement, &hosts_file), 0).to_socket_addrs()?;
            Ok(found.map(|socket| socket.ip()).collect())
        });
        Box::pin(async { lookup.await? })
    })
}

/// A trailing dot skips the search list, which in a pod costs several lookups and lets a Service
/// stand in for a public name. It would also skip the hosts file.
fn query_for(name: &str, placement: Placement, hosts_file: &str) -> String {
    let in_hosts_file = (hosts_file.lines())
        .flat_map(|line| line.split('#').next().unwrap_or_default().split_whitespace().skip(1))
        .any(|listed| listed.eq_ignore_ascii_case(name));
    let short_local_name = placement == Placement::Local && !name.contains('.');
    if in_hosts_file || short_local_name { name.to_owned() } else { format!("{name}.") }
}

pub(crate) struct Dialer {
    pub resolver: Resolver,
    pub company: Option<CompanyProxy>,
}

impl Dialer {
    pub fn company_for(&self, target: &Target) -> Option<&CompanyProxy> {
        self.company.as_ref().filter(|company| company.carries(target))
    }

    /// Empty for a name that only the company's proxy may know.
    pub async fn resolve(&self, target: &Target) -> Result<Vec<IpAddr>, Denial> {
        let resolved = resolve(&target.host, &self.resolver);
        if self.company_for(target).is_none() {
            return resolved.await;
        }
        Ok(timeout(OPTIONAL_LOOKUP_DEADLINE, resolved)
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default())
    }

    /// Also gives the address that it has connected to, if that is known.
    pub async fn dial(
        &self,
        target: &Target,
        addresses: &[AllowedAddress],
    ) -> Result<(TcpStream, Option<AllowedAddress>), Denial> {
        let Some(company) = self.company_for(target) else {
            return dial(target, addresses).await.map(|(stream, address)| (stream, Some(address)));
        };
        let mut stream = company.dial().await?;
        company.tunnel(&mut stream, target).await?;
        Ok((stream, addresses.first().copied()))
    }
}

async fn resolve(host: &Host, resolver: &Resolver) -> Result<Vec<IpAddr>, Denial> {
    match host {
        Host::Ip(ip) => Ok(vec![*ip]),
        _ if host.is_localhost() => {
            Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()])
        }
        Host::Name(name) => match timeout(LOOKUP_DEADLINE, resolver(name.clone())).await {
            Ok(Ok(found)) if !found.is_empty() => Ok(found),
            Ok(_) => Err(Denial::Unreachable(format!("{name} was not found in DNS."))),
            Err(_) => Err(Denial::Unreachable(format!("DNS gave no answer for {name}."))),
        },
    }
}

/// Connects to whichever address answers first.
async fn dial(
    target: &Target,
    addresses: &[AllowedAddress],
) -> Result<(TcpStream, AllowedAddress), Denial> {
    let mut first_fault = None;
    let race = async {
        let mut waiting = addresses.iter().copied();
        let mut attempts = FuturesUnordered::new();
        loop {
            attempts.extend(waiting.next().map(attempt));
            tokio::select! {
                outcome = attempts.next() => match outcome? {
                    Ok(connected) => return Some(connected),
                    Err(fault) => first_fault = first_fault.or(Some(fault.kind())),
                },
                () = sleep(HEAD_START), if waiting.len() > 0 => {}
            }
        }
    };
    let connected = timeout(DIAL_DEADLINE, race).await.ok().flatten();
    connected.ok_or_else(|| {
        let cause = first_fault.unwrap_or(io::ErrorKind::TimedOut);
        Denial::Unreachable(format!("{target} cannot be reached: {cause}."))
    })
}

async fn attempt(address: AllowedAddress) -> io::Result<(TcpStream, AllowedAddress)> {
    let stream = TcpStream::connect(address.socket()).await?;
    stream.set_nodelay(true)?;
    Ok((stream, address))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_skip_the_search_list_but_not_the_hosts_file() {
        let hosts = "10.0.0.1 first Shop.test # note.test\n";
        for (name, placement, query) in [
            ("example.com", Placement::Cluster, "example.com."),
            ("example.com", Placement::Local, "example.com."),
            ("shop.test", Placement::Cluster, "shop.test"),
            ("note.test", Placement::Cluster, "note.test."),
            ("kubernetes", Placement::Cluster, "kubernetes."),
            ("intranet", Placement::Local, "intranet"),
        ] {
            assert_eq!(query_for(name, placement, hosts), query);
        }
    }
}
