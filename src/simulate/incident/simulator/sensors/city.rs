//! Where a service places an address within its country.

pub(super) struct City {
    pub(super) name: &'static str,
    pub(super) state: &'static str,
    pub(super) postal_code: &'static str,
    pub(super) latitude: f64,
    pub(super) longitude: f64,
}

impl City {
    /// Each country has one, so that a city says no more of an address than its country does.
    pub(super) fn of(country_code: &str) -> Self {
        let (name, state, postal_code, latitude, longitude) = match country_code {
            "AR" => ("Buenos Aires", "Buenos Aires F.D.", "C1001", -34.6037, -58.3816),
            "BR" => ("Sao Paulo", "Sao Paulo", "01000-000", -23.5505, -46.6333),
            "CA" => ("Toronto", "Ontario", "M5H", 43.6532, -79.3832),
            "CO" => ("Bogota", "Bogota D.C.", "110111", 4.711, -74.0721),
            "DE" => ("Frankfurt am Main", "Hesse", "60311", 50.1109, 8.6821),
            "FI" => ("Helsinki", "Uusimaa", "00100", 60.1699, 24.9384),
            "FR" => ("Paris", "Ile-de-France", "75001", 48.8566, 2.3522),
            "IE" => ("Dublin", "Leinster", "D02", 53.3498, -6.2603),
            "KE" => ("Nairobi", "Nairobi County", "00100", -1.2921, 36.8219),
            "MX" => ("Mexico City", "Mexico City", "06000", 19.4326, -99.1332),
            "PL" => ("Warsaw", "Mazovia", "00-001", 52.2297, 21.0122),
            "PT" => ("Lisbon", "Lisbon", "1100-148", 38.7223, -9.1393),
            "SG" => ("Singapore", "Central Singapore", "018989", 1.2897, 103.8501),
            "TH" => ("Bangkok", "Bangkok", "10200", 13.7563, 100.5018),
            "US" => ("New York", "New York", "10007", 40.7128, -74.006),
            "ZA" => ("Johannesburg", "Gauteng", "2001", -26.2041, 28.0473),
            _ => ("", "", "", 0.0, 0.0),
        };
        Self { name, state, postal_code, latitude, longitude }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::incident::names::COUNTRIES;

    #[test]
    fn every_country_has_a_city_near_its_time_zone() {
        for country in &COUNTRIES {
            let city = City::of(country.code);
            let hours_off = city.longitude / 15.0 - f64::from(country.utc_offset);
            assert!(!city.name.is_empty() && hours_off.abs() < 1.5, "{}", country.name);
        }
    }
}
