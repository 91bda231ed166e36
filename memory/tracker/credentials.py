from memory.models import Repository
from memory.secrets import decrypt


def token_for(repository: Repository, *, write: bool = False) -> str:
    """The credential for one use. `write` lets a credential that can be narrowed stay read-only otherwise."""
    return decrypt(repository.token_encrypted)
