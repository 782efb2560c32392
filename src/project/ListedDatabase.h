// Hands commands to clang's own tools.
#ifndef CUSYM_PROJECT_LISTEDDATABASE_H
#define CUSYM_PROJECT_LISTEDDATABASE_H

#include "project/Database.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/ADT/StringMap.h"

namespace cusym {

/// The name of the folder, inside a build folder, for which cusym's programs
/// answer with translated commands. Clang asks its plugins about a folder only
/// when it finds no compile_commands.json there.
constexpr llvm::StringLiteral LiveFolder = "cusym-live";

inline clang::tooling::CompileCommand compileCommandOf(const Entry &E) {
  return {E.Directory, E.File, E.Words, ""};
}

class ListedDatabase : public clang::tooling::CompilationDatabase {
public:
  /// \p File is the path by which the command will be asked for.
  void add(llvm::StringRef File, const Entry &E) {
    Commands[File].push_back(compileCommandOf(E));
  }
  std::vector<clang::tooling::CompileCommand>
  getCompileCommands(llvm::StringRef File) const override {
    return Commands.lookup(File);
  }
  std::vector<std::string> getAllFiles() const override {
    return {Commands.keys().begin(), Commands.keys().end()};
  }

private:
  llvm::StringMap<std::vector<clang::tooling::CompileCommand>> Commands;
};

} // namespace cusym

#endif
