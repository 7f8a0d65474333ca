//! What a module and its classes define, once their statements have run.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::super::SyntaxError;
use super::super::tree::{children, error_at, text_of};
use super::marker::{self, Marker, SWITCHES};
use super::{dotted, last_name, parts, unwrapped};

/// How many ancestors a class may have, and how many conditions a statement.
const MAX_CHAIN: usize = 200;

pub(super) struct Module<'t> {
    pub source: &'t str,
    /// The module's own namespace, then one for each class.
    pub namespaces: Vec<Namespace<'t>>,
    /// The returns so far in the set-up function being read. They decide whether a skip is reached.
    returns: Vec<Marker>,
}

#[derive(Default)]
pub(super) struct Namespace<'t> {
    /// The definitions that each name may stand for. None, if it was only assigned.
    pub names: BTreeMap<&'t str, Vec<Definition<'t>>>,
    /// The markers that apply to every test in the namespace.
    pub markers: Vec<Marker>,
    /// The markers that apply to one member, which may be inherited.
    pub member_markers: BTreeMap<&'t str, Vec<Marker>>,
    /// The last value that `__test__` is sure to get.
    pub enabled: Option<bool>,
    /// The names that an assignment gives a value.
    pub assigned: Vec<&'t str>,
    /// The namespaces of its ancestors in this file, nearest first.
    pub ancestors: Vec<usize>,
    /// Its direct bases that come from other files.
    pub foreign_bases: Vec<&'t str>,
}

pub(super) struct Definition<'t> {
    /// The definition, with its decorators.
    pub node: Node<'t>,
    pub is_fixture: bool,
    /// A class's namespace.
    pub class: Option<usize>,
    /// The conditions around the definition, and later statements that change it.
    pub markers: Vec<Marker>,
}

/// Where a statement stands.
#[derive(Clone, Default)]
struct Place {
    namespace: usize,
    conditions: Vec<Marker>,
    /// In a function that runs before each test, where only skips count.
    in_set_up: bool,
}

impl Place {
    fn with(&self, marker: Marker) -> Vec<Marker> {
        self.conditions.iter().cloned().chain([marker]).collect()
    }
}

impl<'t> Module<'t> {
    pub(super) fn read(root: Node<'t>, source: &'t str) -> Result<Self, SyntaxError> {
        let namespaces = vec![Namespace::default()];
        let mut module = Self {
            source,
            namespaces,
            returns: Vec::new(),
        };
        module.block(root, &Place::default())?;
        Ok(module)
    }

    fn block(&mut self, block: Node<'t>, place: &Place) -> Result<(), SyntaxError> {
        for statement in parts(block) {
            if is_definition(statement) {
                if !place.in_set_up {
                    self.definition(statement, place)?;
                }
            } else if is_compound(statement) {
                self.compound(statement, &mut place.clone())?;
            } else {
                self.simple(statement, place);
            }
        }
        Ok(())
    }

    /// A branch depends on its own condition and on those of earlier branches.
    fn compound(&mut self, node: Node<'t>, place: &mut Place) -> Result<(), SyntaxError> {
        let all = children(node);
        let body = all.iter().position(|child| child.kind() == "block");
        let (header, [body, clauses @ ..]) = all.split_at(body.unwrap_or(all.len())) else {
            return Ok(());
        };
        if place.conditions.len() > MAX_CHAIN {
            let problem =
                format!("code stands under more than the limit of {MAX_CHAIN} conditions");
            return Err(error_at(node, &problem));
        }
        place.conditions.push(Marker::code(header, self.source));
        let mut statements = parts(*body);
        match node.kind() {
            "match_statement" => {
                for case in statements {
                    self.compound(case, place)?;
                }
            }
            "try_statement" => {
                self.block(*body, place)?;
                // The body of a `try` decides which of its clauses runs.
                statements.retain(|&tried| !is_definition(tried) && !is_compound(tried));
                place
                    .conditions
                    .push(Marker::code(&statements, self.source));
            }
            _ if self.is_main_check(node) => {}
            _ => self.block(*body, place)?,
        }
        clauses
            .iter()
            .try_for_each(|&clause| self.compound(clause, place))
    }

    /// `if __name__ == "__main__":`, whose body no runner enters.
    fn is_main_check(&self, node: Node<'_>) -> bool {
        let condition = node.child_by_field_name("condition").map(unwrapped);
        let words = condition.map(children).unwrap_or_default().into_iter();
        let words = words.map(|word| text_of(unwrapped(word), self.source));
        matches!(
            words.collect::<Vec<_>>()[..],
            ["__name__", "==", "\"__main__\"" | "'__main__'"]
        )
    }

    fn simple(&mut self, statement: Node<'t>, place: &Place) {
        let source = self.source;
        let markers = || place.with(Marker::code(&[statement], source));
        let raises = statement.kind() == "raise_statement" && !place.in_set_up;
        if raises || marker::skips(statement, source) {
            self.namespaces[place.namespace].markers.extend(markers());
            self.namespaces[place.namespace]
                .markers
                .append(&mut self.returns);
        }
        if place.in_set_up {
            if statement.kind() == "return_statement" {
                self.returns.extend(markers());
            }
            return;
        }
        let mut made = None;
        for path in marker::targets(statement, source) {
            let markers = made.get_or_insert_with(markers);
            self.change(place.namespace, &path, markers);
            if let [name] = path[..] {
                self.rebind(name, statement, place);
                if statement.kind() == "expression_statement" {
                    self.namespaces[place.namespace].assigned.push(name);
                }
            }
        }
    }

    /// Marks whatever `path` names in `namespace`.
    fn change(&mut self, namespace: usize, path: &[&'t str], markers: &[Marker]) {
        let own = &mut self.namespaces[namespace];
        let [name, rest @ ..] = path else { return };
        if SWITCHES.contains(name) {
            return own.markers.extend_from_slice(markers);
        }
        let Some(definitions) = own.names.get_mut(name).filter(|all| !all.is_empty()) else {
            if namespace != 0 {
                own.member_markers
                    .entry(name)
                    .or_default()
                    .extend_from_slice(markers);
            }
            return;
        };
        let mut classes = Vec::new();
        for definition in definitions {
            match definition.class {
                Some(class) if !rest.is_empty() => classes.push(class),
                _ => definition.markers.extend_from_slice(markers),
            }
        }
        for class in classes {
            self.change(class, rest, markers);
        }
    }

    /// Takes note of a name that is certainly deleted, or given a constant.
    fn rebind(&mut self, name: &'t str, statement: Node<'_>, place: &Place) {
        if !place.conditions.is_empty() {
            return;
        }
        let namespace = &mut self.namespaces[place.namespace];
        let value = statement
            .child(0)
            .and_then(|first| first.child_by_field_name("right"));
        let value = value.map(|value| unwrapped(value).kind());
        if statement.kind() == "delete_statement" {
            namespace.names.remove(name);
        } else if name == "__test__" {
            namespace.enabled = Some(!matches!(value, Some("false" | "none")));
        } else if matches!(value, Some("false" | "none")) {
            namespace.names.insert(name, Vec::new());
        }
    }

    fn definition(&mut self, node: Node<'t>, place: &Place) -> Result<(), SyntaxError> {
        let source = self.source;
        let bare = node.child_by_field_name("definition").unwrap_or(node);
        let field = |name| bare.child_by_field_name(name);
        let (Some(name), Some(body)) = (field("name"), field("body")) else {
            return Ok(());
        };
        let name = text_of(name, source);
        let mut decorators = parts(node);
        decorators.retain(|part| part.kind() == "decorator");
        let class = if bare.kind() == "class_definition" {
            Some(self.class(bare, body, &decorators, place.namespace)?)
        } else {
            self.hook(name, node, &decorators, place);
            if marker::sets_up(name, &decorators, source) {
                let in_set_up = true;
                self.block(
                    body,
                    &Place {
                        in_set_up,
                        ..place.clone()
                    },
                )?;
                self.returns.clear();
            }
            None
        };
        let definitions = self.namespaces[place.namespace]
            .names
            .entry(name)
            .or_default();
        if place.conditions.is_empty() {
            definitions.clear();
        }
        if definitions.len() >= MAX_CHAIN {
            let problem = format!("a name has more than the limit of {MAX_CHAIN} definitions");
            return Err(error_at(node, &problem));
        }
        for earlier in definitions.iter_mut() {
            earlier
                .markers
                .extend(place.with(Marker::fact("def", "defined again")));
        }
        definitions.push(Definition {
            node,
            is_fixture: marker::is_fixture(&decorators, source),
            class,
            markers: place.conditions.clone(),
        });
        Ok(())
    }

    /// A function that takes over from the runner counts as a whole.
    fn hook(&mut self, name: &str, node: Node<'_>, decorators: &[Node<'_>], place: &Place) {
        let takes_over = match place.namespace {
            0 => name == "load_tests",
            _ => matches!(name, "run" | "__call__"),
        };
        let namespace = &mut self.namespaces[place.namespace];
        if takes_over
            && (place.namespace == 0
                || !namespace.foreign_bases.is_empty()
                || !namespace.ancestors.is_empty())
        {
            namespace
                .markers
                .extend(place.with(Marker::code(&[node], self.source)));
        } else if marker::sets_up(name, &[], self.source) {
            // unittest's `@skip` on a set-up method skips what it sets up.
            let skips = |&&node: &&Node<'_>| {
                let mut names = parts(node)
                    .into_iter()
                    .map(|part| last_name(part, self.source));
                names.any(|name| name.starts_with("skip"))
            };
            let found = decorators.iter().filter(skips);
            namespace
                .markers
                .extend(found.map(|&node| Marker::code(&[node], self.source)));
        }
    }

    fn class(
        &mut self,
        class: Node<'t>,
        body: Node<'t>,
        decorators: &[Node<'t>],
        outer: usize,
    ) -> Result<usize, SyntaxError> {
        let code = |&node: &Node<'_>| Marker::code(&[node], self.source);
        let mut own = Namespace::default();
        own.markers.extend(decorators.iter().map(code));
        let bases = class.child_by_field_name("superclasses").map(parts);
        for base in bases.unwrap_or_default() {
            if base.kind() == "keyword_argument" {
                own.markers.push(code(&base));
            } else if let Some(local) = self.local_class(base, outer) {
                let line = [&[local], &self.namespaces[local].ancestors[..]].concat();
                // A shared ancestor comes after all the classes that derive from it.
                own.ancestors.retain(|known| !line.contains(known));
                own.ancestors.extend(line);
            } else {
                own.foreign_bases.push(last_name(base, self.source));
            }
            if own.ancestors.len() > MAX_CHAIN {
                let problem = format!("a class has more than the limit of {MAX_CHAIN} ancestors");
                return Err(error_at(class, &problem));
            }
        }
        own.foreign_bases
            .retain(|&base| !matches!(base, "object" | "ABC" | "Generic"));
        let namespace = self.namespaces.len();
        self.namespaces.push(own);
        self.block(
            body,
            &Place {
                namespace,
                ..Place::default()
            },
        )?;
        Ok(namespace)
    }

    fn local_class(&self, base: Node<'_>, outer: usize) -> Option<usize> {
        let generic = base.child_by_field_name("value");
        let path = dotted(generic.unwrap_or(base), self.source);
        let member = |namespace: usize, name: &&str| {
            self.namespaces[namespace].names.get(name)?.last()?.class
        };
        [outer, 0]
            .into_iter()
            .find_map(|start| path.iter().try_fold(start, member))
    }
}

fn is_definition(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "function_definition" | "class_definition" | "decorated_definition"
    )
}

fn is_compound(node: Node<'_>) -> bool {
    parts(node).iter().any(|part| part.kind() == "block")
}
