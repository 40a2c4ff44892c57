//! Chromium's side of the forwarder: as much of SOCKS5 as it speaks.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};

use cloche_policy::Target;
use tokio::io::{AsyncRead, AsyncReadExt};

pub const GREETED: [u8; 2] = [5, 0];
pub const GRANTED: [u8; 10] = [5, 0, 0, 1, 0, 0, 0, 0, 0, 0];
pub const REFUSED: [u8; 10] = [5, 2, 0, 1, 0, 0, 0, 0, 0, 0];

async fn read_counted(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; from.read_u8().await?.into()];
    from.read_exact(&mut bytes).await?;
    Ok(bytes)
}

pub async fn read_greeting(from: &mut (impl AsyncRead + Unpin)) -> io::Result<()> {
    if from.read_u8().await? == 5 && read_counted(from).await?.contains(&0) {
        return Ok(());
    }
    Err(io::ErrorKind::InvalidData.into())
}

/// `None` for a host that no rule could name.
pub async fn read_target(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Target>> {
    let host = match from.read_u32().await?.to_be_bytes() {
        [5, 1, 0, 1] => Ipv4Addr::from(from.read_u32().await?).to_string(),
        [5, 1, 0, 3] => String::from_utf8_lossy(&read_counted(from).await?).into_owned(),
        [5, 1, 0, 4] => Ipv6Addr::from(from.read_u128().await?).to_string(),
        _ => return Err(io::ErrorKind::InvalidData.into()),
    };
    let port = from.read_u16().await?;
    Ok(host.parse().ok().map(|host| Target { host, port }))
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_host_name_can_add_to_the_request_for_the_proxy(name in "[a-zA-Z.:\r\n %0/@]{1,20}", port: u16) {
            let request = [&[5, 1, 0, 3, name.len() as u8], name.as_bytes(), &port.to_be_bytes()].concat();
            if let Some(target) = block_on(read_target(&mut request.as_slice())).unwrap() {
                prop_assert_eq!(target.port, port);
                prop_assert!(!target.to_string().contains(['\r', '\n', ' ', '/', '@']));
            }
        }
    }
}
