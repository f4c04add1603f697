#include "compiler/lower/vocabulary.hpp"

#include <set>

namespace skald::compiler {

Vocabulary vocabularyOf(const Compilation& compilation) {
  const model::Model& model = compilation.model;
  std::set<FileId> requested;
  for (const model::File& file : model.files) {
    if (file.requested) requested.insert(file.source);
  }
  std::set<model::RecordId> undeclared;
  for (const model::Message& message : model.messages) {
    if (message.result && !model.records[*message.result].message) undeclared.insert(*message.result);
  }

  Vocabulary vocabulary;
  ShapeCollector shapes{compilation, vocabulary.program, vocabulary.shapes};
  for (const bool own : {true, false}) {
    for (const model::Record& record : model.records) {
      const bool isOwn = record.message != model.fault && requested.contains(record.span.file);
      if (isOwn != own || undeclared.contains(model.records.idOf(record))) continue;
      vocabulary.records.push_back(model.records.idOf(record));
      shapes.type(record.type);
    }
    for (const model::Enum& enumeration : model.enums) {
      if (requested.contains(enumeration.span.file) == own) vocabulary.enums.push_back(model.enums.idOf(enumeration));
    }
  }
  return vocabulary;
}

}  // namespace skald::compiler
