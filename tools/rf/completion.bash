# bash completion for rf. The build appends the tables _rf_options and _rf_values.

_rf() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} verb=${COMP_WORDS[1]} option='' i
    COMPREPLY=() # bash completes file names when this stays empty
    if ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W 'test run replay merge cases orders --help --version' -- "$word")
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] && return
    done

    # bash makes three words of --name=value.
    [[ $word == = ]] && option=$before word=''
    [[ $before == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $option ]]; then
        [[ ${_rf_values[$option]-} == ' '* ]] && mapfile -t COMPREPLY < <(compgen -W "${_rf_values[$option]}" -- "$word")
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${_rf_options[$verb]-}" -- "$word")
        [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
    fi
    return 0
}
complete -o default -F _rf rf
