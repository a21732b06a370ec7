# fhash itself knows the candidates. Where it has none, fish offers file names.

function __fhash_candidates
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    command -q $words[1]; and $words[1] --complete $words[2..] "$typed" 2>/dev/null
end

complete -c fhash -n 'count (__fhash_candidates) >/dev/null' -f -a '(__fhash_candidates)'
