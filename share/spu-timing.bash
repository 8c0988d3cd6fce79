# shellcheck shell=bash
# Completion for spu-timing. The options come from its --help, so they are never out of date.

_spu_timing_offer() {
    local word
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(compgen "$@")
}

_spu_timing() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} options
    COMPREPLY=()
    # Bash splits --format=json into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $option == -*color || $option == -*call-graph ]]; then
        option= # their value needs the "="
    fi

    case ${option/#--/-} in
    -format) _spu_timing_offer -W 'listing json summary source html callgrind' -- "$word" ;;
    -march) _spu_timing_offer -W 'cell celledp' -- "$word" ;;
    -sort) _spu_timing_offer -W 'self inclusive cycles cpi name' -- "$word" ;;
    -call-graph) _spu_timing_offer -W 'callees callers' -- "$word" ;;
    -color) _spu_timing_offer -W 'auto always never' -- "$word" ;;
    -I | -source-dir)
        compopt -o filenames 2>/dev/null
        _spu_timing_offer -d -- "$word"
        ;;
    *)
        if [[ $word == -* ]]; then
            options=$("${1/#\~/$HOME}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z-]+=?' | sort -u)
            _spu_timing_offer -W "$options" -- "$word"
            if [[ ${COMPREPLY[0]-} == *= ]]; then
                compopt -o nospace 2>/dev/null
            fi
        else
            compopt -o default 2>/dev/null
        fi
        ;;
    esac
    return 0
}

complete -F _spu_timing spu-timing spu_timing
