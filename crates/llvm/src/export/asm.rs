//! Inline assembly: from GCC's templates and x86 constraints to LLVM's.
//!
//! Both number the outputs, the inputs, one more input for each `+` output, and then the labels.

use ir::{Asm, AsmOperand, Block, Op, Type};
use llvm_sys::core::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMInlineAsmDialect};

use super::UNNAMED;
use super::body::Function;
use crate::error;

const REGISTERS: &[(char, &str)] = &[
    ('a', "{ax}"),
    ('b', "{bx}"),
    ('c', "{cx}"),
    ('d', "{dx}"),
    ('S', "{si}"),
    ('D', "{di}"),
    ('t', "{st}"),
    ('u', "{st(1)}"),
];
const REGISTER_CLASSES: &str = "rqQRlAfxvyk";
const CONSTANTS: &str = "insEFIJKLMNOeZGCpX";

fn template(asm: &Asm, labels: usize) -> Result<String, String> {
    if asm.basic {
        return Ok(asm.template.replace('$', "$$"));
    }
    let hidden = asm.outputs.iter().filter(|output| output.constraint.contains('+')).count();
    let operands = asm.outputs.len() + asm.inputs.len() + hidden + labels;
    let (mut text, mut rest) = (String::new(), asm.template.chars().peekable());
    while let Some(character) = rest.next() {
        match character {
            '$' => text.push_str("$$"),
            '{' => text.push_str("$("),
            '|' => text.push_str("$|"),
            '}' => text.push_str("$)"),
            '%' if rest.next_if_eq(&'=').is_some() => text.push_str("${:uid}"),
            '%' if rest.peek().is_some_and(|&next| "%{|}".contains(next)) => text.extend(rest.next()),
            '%' => {
                let modifier =
                    rest.next_if(char::is_ascii_alphabetic).map_or(String::new(), |m| format!(":{m}"));
                let digits: String = std::iter::from_fn(|| rest.next_if(char::is_ascii_digit)).collect();
                let number = match digits.parse::<usize>() {
                    Ok(number) if number < operands => number,
                    Ok(number) => {
                        return Err(format!("the template names operand {number}, which does not exist"));
                    }
                    Err(_) => {
                        return Err("'%' needs an operand number after it; write '%%' for a register".into());
                    }
                };
                text.push_str(&format!("${{{number}{modifier}}}"));
            }
            _ => text.push(character),
        }
    }
    Ok(text)
}

/// The alternatives of a constraint, without its modifiers. Whether the operand is in memory has been
/// decided already, and LLVM would pick memory whenever it may.
fn alternatives(operand: &AsmOperand, is_output: bool) -> Result<String, String> {
    let text = operand.constraint.trim_start_matches(['=', '+', '&', '%']);
    if operand.memory.is_some() {
        return Ok("*m".into());
    }
    if text.starts_with('{') || (!is_output && text.parse::<u32>().is_ok()) {
        return Ok(text.into());
    }
    if text.starts_with("@cc") && is_output {
        return Ok(format!("{{{text}}}"));
    }
    let (mut codes, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        match letter {
            'g' => codes.push_str(if is_output { "r" } else { "ir" }),
            'Y' => codes.extend(['^', 'Y', letters.next().unwrap_or('z')]),
            'm' | 'o' | 'V' | '<' | '>' | ',' | '&' | '%' | '*' | '?' | '!' | ' ' => {}
            _ if REGISTER_CLASSES.contains(letter) => codes.push(letter),
            _ if CONSTANTS.contains(letter) || letter.is_ascii_digit() => {
                codes.extend((!is_output).then_some(letter))
            }
            _ => match REGISTERS.iter().find(|(known, _)| *known == letter) {
                Some((_, register)) => codes.push_str(register),
                None => return Err(format!("the constraint '{letter}' is not supported")),
            },
        }
    }
    match codes.is_empty() {
        true if !is_output && text.contains('m') => Ok("m".into()),
        true if is_output && text.contains('X') => Ok("r".into()),
        true => {
            Err(format!("the constraint '{}' allows nothing that this operand can be", operand.constraint))
        }
        false => Ok(codes),
    }
}

/// An operand that the call passes.
struct Argument<'a> {
    operand: &'a AsmOperand,
    /// The output, counted among those in registers, that shares its register.
    tied_to: Option<usize>,
}

/// LLVM's constraint string, and the operands that are passed, in order.
fn constraints(asm: &Asm, labels: usize) -> Result<(String, Vec<Argument<'_>>), String> {
    let (mut list, mut arguments) = (Vec::new(), Vec::new());
    let register_index = |number: usize| match asm.outputs.get(number) {
        Some(output) if output.memory.is_none() => {
            Ok(asm.outputs[..number].iter().filter(|o| o.memory.is_none()).count())
        }
        _ => Err(format!("operand {number} is not an output in a register, so no input can match it")),
    };
    for operand in &asm.outputs {
        let early = if operand.constraint.contains('&') && operand.memory.is_none() { "&" } else { "" };
        list.push(format!("={early}{}", alternatives(operand, true)?));
        arguments.extend(operand.memory.map(|_| Argument { operand, tied_to: None }));
    }
    for operand in &asm.inputs {
        let codes = alternatives(operand, false)?;
        arguments.push(Argument { operand, tied_to: codes.parse().ok().map(register_index).transpose()? });
        list.push(codes);
    }
    for (number, operand) in
        asm.outputs.iter().enumerate().filter(|(_, output)| output.constraint.contains('+'))
    {
        list.push(if operand.memory.is_some() { "*m".into() } else { number.to_string() });
        arguments.push(Argument { operand, tied_to: register_index(number).ok() });
    }
    let mut tied: Vec<_> = arguments.iter().filter_map(|argument| argument.tied_to).collect();
    tied.sort_unstable();
    if tied.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err("two inputs match the same output".into());
    }
    list.extend(std::iter::repeat_n("!i".into(), labels));
    for clobber in asm.clobbers.iter().map(String::as_str).chain(["dirflag", "fpsr", "flags"]) {
        let name = clobber.trim_start_matches(['%', '#']);
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "()".contains(c)) {
            return Err(format!("'{clobber}' is no register"));
        }
        list.push(format!("~{{{name}}}"));
    }
    Ok((list.join(","), arguments))
}

impl Function<'_, '_> {
    pub fn asm(&mut self, op: &Op, asm: &Asm, jump: Option<(Block, &[Block])>) -> crate::Result<()> {
        let labels = jump.map_or(0, |(_, targets)| targets.len());
        let text = template(asm, labels).or_else(|message| error(op.span, message))?;
        let (constraints, arguments) = constraints(asm, labels).or_else(|message| error(op.span, message))?;
        let mut results: Vec<Type> = op.results().map(|result| self.body.ty(result)).collect();
        if results.len() != asm.outputs.iter().filter(|output| output.memory.is_none()).count() {
            return error(op.span, "the 'asm' must have one result for each output in a register");
        }

        let (builder, mut values) = (self.builder, Vec::new());
        for argument in &arguments {
            let Some(value) = argument.operand.value else {
                return error(op.span, "an 'asm' input has no value");
            };
            let (mut exported, ty) = (self.value(value), self.body.ty(value));
            // Operands that share a register must be equally wide for LLVM, so the narrower one grows.
            if let Some(output) =
                argument.tied_to.map(|index| &mut results[index]).filter(|o| o.size() != ty.size())
            {
                let widens = |ty: Type| ty.is_int() && !ty.is_vector();
                if ty.size() < output.size() && widens(ty) && !output.is_float() {
                    // SAFETY: valid handles.
                    exported = unsafe {
                        LLVMBuildZExt(builder, exported, self.exporter.ty(Type::int(output.bits())), UNNAMED)
                    };
                } else if ty.size() > output.size() && widens(*output) && !ty.is_float() && jump.is_none() {
                    *output = Type::int(ty.bits());
                } else {
                    return error(op.span, "an 'asm' input and the output that it matches differ in size");
                }
            }
            values.push(exported);
        }

        let has_effects = asm.volatile || asm.outputs.is_empty() || jump.is_some();
        // SAFETY: valid handles, and the constraints were made together with the operands.
        unsafe {
            let mut types: Vec<_> = values.iter().map(|&value| LLVMTypeOf(value)).collect();
            let count = values.len() as u32;
            let ty = LLVMFunctionType(
                self.exporter.result_type(results.into_iter()),
                types.as_mut_ptr(),
                count,
                0,
            );
            let callee = LLVMGetInlineAsm(
                ty,
                text.as_ptr().cast(),
                text.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                has_effects.into(),
                0,
                LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
                0,
            );
            let call = match jump {
                None => LLVMBuildCall2(builder, ty, callee, values.as_mut_ptr(), count, UNNAMED),
                Some((next, targets)) => {
                    let mut targets: Vec<_> = targets.iter().map(|&target| self.block(target)).collect();
                    let (next, targets, values) =
                        (self.block(next), targets.as_mut_ptr(), values.as_mut_ptr());
                    let no_bundles = std::ptr::null_mut();
                    LLVMBuildCallBr(
                        builder,
                        ty,
                        callee,
                        next,
                        targets,
                        labels as u32,
                        values,
                        count,
                        no_bundles,
                        0,
                        UNNAMED,
                    )
                }
            };
            for (index, argument) in (1..).zip(&arguments) {
                if let Some(size) = argument.operand.memory {
                    LLVMAddCallSiteAttribute(call, index, self.exporter.bytes_attribute("elementtype", size));
                }
            }
            LLVMAddCallSiteAttribute(
                call,
                LLVMAttributeFunctionIndex,
                self.exporter.attribute("nounwind", 0),
            );
            self.exporter.metadata.locate_asm(call, op.span);
            if jump.is_some() && op.results().len() > 1 {
                self.fields.extend(op.results().zip((0..).map(|index| (call, index))));
                return Ok(());
            }
            self.define_results(op, call);
            for result in op.results().filter(|&result| self.body.ty(result).is_int()).collect::<Vec<_>>() {
                self.define(
                    result,
                    LLVMBuildTruncOrBitCast(builder, self.value(result), self.type_of(result), UNNAMED),
                );
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asm(template: &str, outputs: &[&str], inputs: &[&str]) -> Asm {
        let operand = |text: &&str| AsmOperand {
            constraint: text.to_string(),
            value: None,
            memory: text.ends_with("+m").then_some(4),
        };
        let (outputs, inputs) = (outputs.iter().map(operand).collect(), inputs.iter().map(operand).collect());
        Asm {
            template: template.into(),
            basic: false,
            volatile: false,
            outputs,
            inputs,
            clobbers: vec!["%rcx".into()],
        }
    }

    #[test]
    fn templates() {
        let translate = |text| template(&asm(text, &["+r"], &["r"]), 1);
        assert_eq!(
            translate("add{l|} $1, %k0; mov %%eax, %1").unwrap(),
            "add$(l$|$) $$1, ${0:k}; mov %eax, ${1}"
        );
        assert_eq!(translate("a%=: jmp %l3 %{z%}").unwrap(), "a${:uid}: jmp ${3:l} {z}");
        assert!(translate("%4").is_err() && translate("%eax").is_err() && translate("%").is_err());
    }

    #[test]
    fn constraint_lists() {
        let translate = |outputs, inputs| constraints(&asm("", outputs, inputs), 0).map(|(text, _)| text);
        assert_eq!(
            translate(&["+m", "=&a", "+rm", "=@ccz"], &["1", "g", "Nd"]).unwrap(),
            "=*m,=&{ax},=r,={@ccz},1,ir,N{dx},*m,2,~{rcx},~{dirflag},~{fpsr},~{flags}"
        );
        assert!(translate(&["=r"], &["1"]).is_err() && translate(&["+r"], &["0"]).is_err());
        assert!(translate(&["=i"], &[]).is_err() && translate(&[], &["w"]).is_err());
    }
}
