# Prints everything that differs from the pinned commit, ignored files aside.
git add -A
patch() { git "$@" diff --cached --binary --full-index --no-renames --no-ext-diff --no-color "$GARDENER_REVISION"; }
# A patch is stored as text. If some file is not UTF-8, or holds a NUL, git's binary form keeps its bytes exact.
if patch | LC_ALL=C.UTF-8 grep -aqxv '.*' || patch | grep -aqP '\x00'; then
    echo '* -diff' >.git/info/attributes
fi
patch
