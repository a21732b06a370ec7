# shellcheck shell=bash
# fhash itself knows the candidates. Where it has none, bash offers file names.

_fhash() {
    local word words=() typed=${COMP_WORDS[COMP_CWORD]}
    # bash makes three words of --option=value.
    [[ $typed == = ]] && typed=
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        if [[ $word == "$typed"* ]]; then COMPREPLY+=("$word"); fi
    done < <("${1/#\~\//$HOME/}" --complete "${words[@]}" "$typed" 2>/dev/null)
}

complete -o default -o bashdefault -F _fhash fhash
