//! Whether everything that an output schema declares is valid input.

use super::schema::Schema;
use crate::Outcome;
use crate::text::excerpt;

/// The outcome, and its reason.
pub(super) fn judge(output: &Schema, input: &Schema) -> (Outcome, String) {
    let mut fit = Fit::default();
    fit.compare(output, input, "");
    let joined = |reasons: &[String]| excerpt(&reasons.join("; "), 2000).into_owned();
    if !fit.misfits.is_empty() {
        (Outcome::Finding, joined(&fit.misfits))
    } else if !fit.doubts.is_empty() {
        (Outcome::Unverified, joined(&fit.doubts))
    } else {
        (
            Outcome::Holds,
            "the output has all that the input needs".to_owned(),
        )
    }
}

#[derive(Default)]
struct Fit {
    misfits: Vec<String>,
    doubts: Vec<String>,
}

impl Fit {
    fn compare(&mut self, output: &Schema, input: &Schema, path: &str) {
        let place = match path {
            "" => "the output".to_owned(),
            _ => format!("'{path}'"),
        };
        let wanted = input.types.join(" or ");
        if output.types.is_empty() && !input.types.is_empty() {
            return self.doubts.push(format!(
                "{place} has no declared type, and must be {wanted}"
            ));
        }
        if !output.types.iter().all(|given| accepts(input, given)) {
            let given = output.types.join(" or ");
            return self
                .misfits
                .push(format!("{place} is {given}, but must be {wanted}"));
        }
        for (keyword, value) in &input.constraints {
            if output.constraints.get(keyword) != Some(value) {
                self.doubts
                    .push(format!("cannot tell whether {place} meets {keyword}"));
            }
        }
        let may_be =
            |name: &str| output.types.is_empty() || output.types.iter().any(|it| it == name);
        if may_be("object") {
            self.compare_fields(output, input, path);
        }
        if let Some(items) = input.items.as_deref().filter(|_| may_be("array")) {
            let any = Schema::default();
            self.compare(
                output.items.as_deref().unwrap_or(&any),
                items,
                &format!("{path}[]"),
            );
        }
    }

    fn compare_fields(&mut self, output: &Schema, input: &Schema, path: &str) {
        let inside = |name: &str| match path {
            "" => name.to_owned(),
            _ => format!("{path}.{name}"),
        };
        for (name, needed) in &input.fields {
            let (path, given) = (inside(name), output.fields.get(name));
            match given {
                _ if !needed.required => {}
                None => self.misfits.push(format!("the output lacks '{path}'")),
                Some(given) if given.required => {}
                Some(_) => self.misfits.push(format!("the output may lack '{path}'")),
            }
            if let Some(given) = given {
                self.compare(&given.schema, &needed.schema, &path);
            }
        }
        let refused = |name: &&String| input.closed && !input.fields.contains_key(*name);
        for name in output.fields.keys().filter(refused) {
            self.misfits
                .push(format!("the input does not allow '{}'", inside(name)));
        }
    }
}

fn accepts(input: &Schema, given: &str) -> bool {
    let covers = |wanted: &String| wanted == given || (wanted == "number" && given == "integer");
    input.types.is_empty() || input.types.iter().any(covers)
}
