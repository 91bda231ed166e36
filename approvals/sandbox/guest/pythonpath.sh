# Makes the checkout importable, in the usual layouts. A folder that is itself a package could hide standard modules.
PYTHONPATH=
for site in src . lib python packages/*/src libs/*/src packages/* libs/* .gardener/lib/*/site-packages; do
    if [ "$site" = . ]; then
        PYTHONPATH=$PYTHONPATH:$PWD
    elif [ "$(echo "$site"/*.py)" = src/__init__.py ]; then # Only a stray file makes it look like one.
        PYTHONPATH=$PYTHONPATH:$PWD/src
    elif [ -d "$site" ] && [ ! -e "$site/__init__.py" ] && [ ! -e "$site/package.json" ]; then
        PYTHONPATH=$PYTHONPATH:$PWD/$site
    fi
done
export PYTHONPATH="${PYTHONPATH#:}"
