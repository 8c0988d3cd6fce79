#!/bin/sh
# Runs a compiler's command with the optimizer between the compiler and the assembler:
#
#   optimize-cc.sh 'spu-timing --abi' spu-gcc -O2 -g -c x.c -o x.o
#
# Each C or C++ source is compiled to assembly and optimized. The command then runs with that in its place.
set -eu
optimizer=$1
shift

takes_value() {
    case $1 in
    -o | -MF | -MT | -MQ | -D | -U | -I | -include | -imacros | -T | -Xlinker | -Xassembler | -Xpreprocessor) ;;
    *) return 1 ;;
    esac
}

is_source() {
    case $1 in
    -*) return 1 ;;
    *.c | *.cc | *.cp | *.cpp | *.cxx | *.c++ | *.C | *.CPP | *.i | *.ii) ;;
    *) return 1 ;;
    esac
}

output='' lists_headers='' names_list='' names_target='' previous='' obstacle='' has_source=''
for word; do
    # Reserved registers break the promise of --abi, and the optimizer would not see the assembler's symbols.
    case $previous:$word in
    -o:*) output=$word ;;
    -Xassembler:*defsym* | *:-Wa,*defsym*) obstacle=$word ;;
    esac
    if ! takes_value "$previous"; then
        case $word in
        -S | -E | -M | -MM | -fsyntax-only) exec "$@" ;;
        -x*) obstacle=$word has_source=yes ;;
        -flto* | -ffixed-* | -mfixed-range=* | -fcall-saved-*) obstacle=$word ;;
        -march=cell | -march=celledp) optimizer="$optimizer -$word" ;;
        -MD | -MMD) lists_headers=yes ;;
        -MF*) names_list=yes ;;
        -MT* | -MQ*) names_target=yes ;;
        -o?*) output=${word#-o} ;;
        esac
        if is_source "$word"; then has_source=yes; fi
    fi
    previous=$word
done
if [ -z "$has_source" ]; then exec "$@"; fi
if [ -n "$obstacle" ]; then
    echo "optimize-cc.sh: warning: a command with $obstacle is not optimized" >&2
    exec "$@"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM

# compile SOURCE COMMAND... writes $work/plain.s.
compile() (
    source=$1 previous=''
    shift
    for word; do
        shift
        if takes_value "$previous"; then
            if [ "$previous" != -o ]; then set -- "$@" "$word"; fi
        elif ! is_source "$word"; then
            case $word in
            -c | -o*) ;;
            -*) set -- "$@" "$word" ;;
            *.o | *.a | *.s | *.S) ;;
            *) set -- "$@" "$word" ;;
            esac
        fi
        previous=$word
    done
    # The compiler would name the list of headers after the temporary file.
    name=${source##*/}
    target=${output:-${name%.*}.o}
    case ${target##*/} in
    *.*) list=${target%.*}.d ;;
    *) list=$target.d ;;
    esac
    if [ -n "$lists_headers" ] && [ -z "$names_list" ]; then set -- "$@" -MF "$list"; fi
    if [ -n "$lists_headers" ] && [ -z "$names_target" ]; then set -- "$@" -MQ "$target"; fi
    "$@" -S -o "$work/plain.s" "$source"
)

# optimize SOURCE OUTPUT shows the optimizer's warnings and errors, but not its table.
optimize() {
    if ! sh -c "$optimizer"' --optimize -o "$1" "$2"' sh "$2" "$work/plain.s" 2>"$work/messages"; then
        cat "$work/messages" >&2
        printf 'optimize-cc.sh: error: the optimizer failed on the assembly of %s\n' "$1" >&2
        exit 1
    fi
    grep ': warning: ' "$work/messages" >&2 || true
}

count=0 previous=''
for word; do
    if ! takes_value "$previous" && is_source "$word"; then
        count=$((count + 1)) name=${word##*/}
        mkdir "$work/$count"
        compile "$word" "$@"
        optimize "$word" "$work/$count/${name%.*}.s"
    fi
    previous=$word
done

# With -g the assembler would describe the temporary file, in place of the lines that it holds.
count=0 previous=''
for word; do
    shift
    if ! takes_value "$previous" && is_source "$word"; then
        count=$((count + 1)) name=${word##*/}
        set -- "$@" "$work/$count/${name%.*}.s"
    elif takes_value "$previous" || [ "${word#-g}" = "$word" ]; then
        set -- "$@" "$word"
    fi
    previous=$word
done
"$@"
