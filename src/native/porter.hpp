// Porter's stemmer (1980), with the amendments that NLTK makes by default.
//
// rouge-score and NLTK's METEOR both stem this way, and Snowball's "porter" differs from it on
// common words ("dying", "news", "happy"), so it cannot stand in.
#pragma once

#include <string>

namespace textgauge {

// Stems a lower-case UTF-8 word in place. Letters outside ASCII count as consonants.
void porter_stem(std::string& word);

}  // namespace textgauge
