#pragma once

#include "repair/core/change.h"

// Prevents writing a masked ZooKeeper ACL, which matches no credentials.
namespace statefsck {

// Throws a WriteRefusedError that names `path` if `acl` is masked.
void RequireUnmaskedAcl(std::string_view path, std::string_view acl);

// Throws a WriteRefusedError if applying or undoing `changes` on a running server would write a
// masked ACL.
void RequireUnmaskedAcls(const Changes& changes);

// Release 0.1.0 journaled masked ACLs. Replaces each that `changes` would write with the ACL of the
// nearest ancestor in `store` that is equal once masked. Throws a WriteRefusedError if none is.
void RestoreMaskedAcls(const Source& store, Changes& changes);

}  // namespace statefsck
