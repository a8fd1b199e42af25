//! The hosts that `NO_PROXY` exempts, by the rules that curl documents.

use std::net::IpAddr;

/// Whether `list` exempts `host`. An IPv6 host may be in brackets, as a URL has it.
///
/// The list is `*` for every host, or else names, addresses and networks such as `10.0.0.0/8`, parted by commas or
/// spaces. A name stands for itself and all its subdomains.
pub(super) fn exempts(list: &str, host: &str) -> bool {
    if list.trim() == "*" {
        return true;
    }
    let mut entries = list.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    match host.trim_matches(['[', ']']).parse() {
        Ok(address) => entries.any(|entry| is_in_network(address, entry)),
        Err(_) => entries.any(|entry| is_in_domain(host, entry)),
    }
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let domain = domain.trim_matches('.').to_ascii_lowercase();
    host == domain || host.ends_with(&format!(".{domain}"))
}

/// `network` is an address, or one with the number of its leading bits that count.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let Some((first, bits)) = network.split_once('/') else {
        return network.parse() == Ok(address);
    };
    let shared_bits = match (address, first.parse()) {
        (IpAddr::V4(address), Ok(IpAddr::V4(first))) => (address.to_bits() ^ first.to_bits()).leading_zeros(),
        (IpAddr::V6(address), Ok(IpAddr::V6(first))) => (address.to_bits() ^ first.to_bits()).leading_zeros(),
        _ => return false,
    };
    bits.parse().is_ok_and(|bits| shared_bits >= bits)
}

#[cfg(test)]
mod tests {
    use super::exempts;

    #[test]
    fn a_name_covers_its_subdomains_and_nothing_else() {
        for list in ["chess.test", ".chess.test", "other.test, CHESS.test.", "*"] {
            for host in ["chess.test", "tables.chess.test", "a.b.Chess.test."] {
                assert!(exempts(list, host), "{list} {host}");
            }
        }
        for host in ["speedchess.test", "chess.test.invalid", "test"] {
            assert!(!exempts("chess.test", host), "{host}");
        }
        for list in ["", ",", ".", "*.chess.test", "other.test,*"] {
            assert!(!exempts(list, "tables.chess.test"), "{list}");
        }
    }

    #[test]
    fn an_address_is_matched_whole_or_by_its_network() {
        assert!(exempts("192.0.2.7", "192.0.2.7"));
        assert!(exempts("192.0.2.0/24", "192.0.2.7"));
        assert!(exempts("localhost,::1", "[::1]"));
        assert!(exempts("2001:db8::/32", "[2001:db8::5]"));
        for list in ["2.7", "192.0.2.70", "192.0.2.0/30", "192.0.2.7/33", "::/0"] {
            assert!(!exempts(list, "192.0.2.7"), "{list}");
        }
    }
}
