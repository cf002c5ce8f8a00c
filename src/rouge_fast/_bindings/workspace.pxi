# A Workspace is scratch memory that one running call borrows at a time. Needs no other include.
#
# The pool outlives scorers, so a program that builds one for each pair still finds warm buffers
# and cached stems. It holds no lock between calls, and so survives a fork.

from rouge_fast._utils.errors import InputError


cdef enum:
    MAX_IDLE_WORKSPACES = 64
    MAX_IDLE_BYTES = 1 << 20  # by state_size


@cython.final
@cython.internal
cdef class Workspace:
    cdef ScoringState state

    def __dealloc__(self):
        state_free(&self.state)


cdef list idle_workspaces = []


cdef Workspace borrow_workspace(object failures=None):
    """Take a workspace. Work stops once the caller's list `failures` has an item."""
    cdef Workspace workspace = None
    with cython.critical_section(idle_workspaces):
        if idle_workspaces:
            workspace = <Workspace>idle_workspaces.pop()
    if workspace is None:
        workspace = Workspace.__new__(Workspace)
    workspace.state.pair.interrupts.failures = NULL if failures is None else <PyObject*>failures
    workspace.state.reader.tokenizer.dropped_letters = False
    workspace.state.hints = NULL
    workspace.state.met_hint = False
    return workspace


cdef int return_workspace(Workspace workspace) except -1:
    """Put a workspace back. Do not call this after an error, which can leave it in any state."""
    cdef bint is_small = state_size(&workspace.state) <= MAX_IDLE_BYTES
    if is_small and len(idle_workspaces) < MAX_IDLE_WORKSPACES:
        idle_workspaces.append(workspace)
    return 0
