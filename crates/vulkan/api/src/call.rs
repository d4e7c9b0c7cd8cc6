//! A call of any command, and the built-in schema that describes it.

use crate::{Arguments, Command, HandleKind, Id, Rule, Typed};
use framelens_schema::{
    Arena, Created, Definition, Element, First, FlatRoom, Handles, Layout, Malformed, Schema, Scope, Source, Span,
};
use std::marker::PhantomData;
use std::sync::LazyLock;

/// All of the built-in schema, as a record of definitions holds it.
pub static DEFINITIONS: &str = include_str!("generated/schema.json");

#[inline]
pub fn schema() -> &'static Schema {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
        let definitions: Vec<Definition> = serde_json::from_str(DEFINITIONS).expect("the generator writes valid JSON");
        let mut schema = Schema::numbering(HandleKind::NAMES, Rule::NAMES);
        for definition in definitions {
            schema.add(definition).expect("the generator checks each definition");
        }
        schema
    });
    &SCHEMA
}

/// A command with its arguments, which belong to the program or to an arena.
pub struct Call<'a> {
    pub command: Command,
    pub number: u16,
    pub arguments: *mut u8,
    /// The objects that a decoded call produced.
    pub created: Vec<Created>,
    /// The lengths of a decoded call's arrays that have no length member.
    pub measured: Vec<usize>,
    lifetime: PhantomData<&'a ()>,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new<A: Arguments>(number: u16, arguments: &'a mut A) -> Self {
        let (arguments, lifetime) = (std::ptr::from_mut(arguments).cast(), PhantomData);
        Call { command: A::COMMAND, number, arguments, created: Vec::new(), measured: Vec::new(), lifetime }
    }

    /// A call under the command's own name.
    pub fn of<A: Arguments>(arguments: &'a mut A) -> Self {
        Call::new(A::COMMAND.numbers()[0], arguments)
    }

    #[inline]
    pub fn decode(
        number: u16,
        bytes: &[u8],
        first: First,
        handles: &mut impl Handles,
        arena: &'a Arena,
    ) -> Result<Self, Malformed> {
        let schema = schema();
        let known = Command::from_number(number.into()).zip(schema.command(number.into()));
        let (command, layout) = known.ok_or_else(|| Malformed(format!("command {number} is unknown")))?;
        let framelens_schema::Decoded { arguments, created, measured } =
            framelens_schema::decode(schema, layout, bytes, first, handles, arena)?;
        Ok(Call { command, number, arguments, created, measured, lifetime: PhantomData })
    }

    /// A command of a log, as [`Call::decode`] would give it, if it is one of those that have a short way.
    #[inline(always)]
    pub fn decode_flat(number: u16, bytes: &[u8], handles: &mut impl Handles, room: &'a mut FlatRoom) -> Option<Self> {
        let command = Command::from_number(number.into())?;
        let arguments = command.read_flat(bytes, handles, room)?;
        Some(Call { command, number, arguments, created: Vec::new(), measured: Vec::new(), lifetime: PhantomData })
    }

    #[inline]
    pub fn layout(&self) -> &'static Layout {
        schema().command(self.number.into()).expect("a call's number is in the schema")
    }

    pub fn name(&self) -> &'static str {
        &self.layout().definition.name
    }

    #[inline(always)]
    pub fn typed(&mut self) -> Typed<'_> {
        // SAFETY: both constructors pair `arguments` with the command that it is laid out for.
        unsafe { self.command.typed(self.arguments) }
    }

    /// The first argument: the handle that the command is called on, except in `vkCreateInstance`.
    #[inline(always)]
    pub fn receiver(&self) -> u64 {
        // SAFETY: every command starts with a handle or a pointer.
        unsafe { self.arguments.cast::<u64>().read() }
    }

    #[inline(always)]
    pub fn set_receiver(&mut self, handle: u64) {
        // SAFETY: as in `receiver`.
        unsafe { self.arguments.cast::<u64>().write(handle) }
    }

    /// The body of a call record for a call that holds ids, and the objects that the call names as inputs.
    ///
    /// # Safety
    /// Each pointer is null or valid, as after decoding.
    pub unsafe fn to_record(&self) -> (Vec<u8>, Vec<(HandleKind, Id)>) {
        let (mut bytes, mut mentioned) = (Vec::new(), Vec::new());
        framelens_schema::wire::put(&mut bytes, self.number.into());
        let mut source = Verbatim { rule: |_, _: &Scope, declared| declared, mentioned: Some(&mut mentioned) };
        framelens_schema::encode(schema(), self.layout(), self.arguments, First::Included, &mut source, &mut bytes);
        (bytes, mentioned)
    }

    /// A deep copy that may be changed. It shares the original's outputs and allocation callbacks, and lacks
    /// structures that the schema does not know.
    ///
    /// # Safety
    /// The arguments are valid, and `rule` tells the truth about them.
    pub unsafe fn copy<'b>(
        &self,
        rule: impl FnMut(Rule, &Scope, Span) -> Span,
        arena: &'b Arena,
    ) -> Result<Call<'b>, Malformed> {
        let mut bytes = Vec::new();
        framelens_schema::encode(
            schema(),
            self.layout(),
            self.arguments,
            First::Included,
            &mut Verbatim { rule, mentioned: None },
            &mut bytes,
        );
        let copy = Call::decode(self.number, &bytes, First::Included, &mut framelens_schema::KeepIds, arena)?;
        let members = self.layout().definition.members.iter().enumerate();
        let shared = members.filter(|(_, member)| member.output || member.element == Element::Address);
        for offset in shared.filter_map(|(index, _)| self.layout().offset_of(index)) {
            copy.arguments.add(offset).copy_from_nonoverlapping(self.arguments.add(offset), size_of::<usize>());
        }
        Ok(copy)
    }
}

/// Encodes handles as themselves.
struct Verbatim<'a, F> {
    rule: F,
    /// Where this is present, outputs are encoded too.
    mentioned: Option<&'a mut Vec<(HandleKind, Id)>>,
}

impl<F: FnMut(Rule, &Scope, Span) -> Span> Source for Verbatim<'_, F> {
    fn id(&mut self, kind: u16, handle: u64, created: bool) -> u64 {
        if let Some(mentioned) = self.mentioned.as_mut().filter(|_| !created) {
            mentioned.push((HandleKind::ALL[usize::from(kind)], handle));
        }
        handle
    }

    fn any_id(&mut self, _object_type: u32, handle: u64) -> u64 {
        handle
    }

    unsafe fn rule(&mut self, rule: u16, scope: &Scope, declared: Span) -> Span {
        (self.rule)(Rule::ALL[usize::from(rule)], scope, declared)
    }

    fn chained(&mut self, _layout: &Layout) {}

    fn unknown_tag(&mut self, _tag: u32) {}

    fn has_outputs(&self) -> bool {
        self.mentioned.is_some()
    }
}
